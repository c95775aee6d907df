"""Every suite, in the order in which they run."""

from . import blocks, bounds, fork, memcached, micro, programs, rss, servers, sweep

SUITES = {
    suite.name: suite
    for suite in (
        programs.PROGRAMS,
        micro.MICRO,
        fork.FORK,
        servers.SERVERS,
        rss.RSS,
        programs.ABLATION,
        sweep.SWEEP,
        programs.BUDGET,
        programs.HISTORY,
        programs.DEBUG,
        micro.POOL,
        blocks.BLOCKS,
        memcached.MEMCACHED,
        memcached.SOAK,
        bounds.BOUNDS,
    )
}

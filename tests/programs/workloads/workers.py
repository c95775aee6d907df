"""multiprocessing by each start method. A pool forks new workers while its own threads run."""

import hashlib
import multiprocessing

TABLE = {key: [str(key) * 5] for key in range(5000)}


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()


def scribble(task):
    """Overwrites the inherited table. Neither the parent nor a later worker may see that."""
    inherited = digest(TABLE)
    for key in range(task, len(TABLE), 3):
        TABLE[key][0] = f"task {task}"
        TABLE[key] = [task]
    return inherited, digest(TABLE)


def count(total, queue):
    for _ in range(200):
        with total.get_lock():
            total.value += 1
    queue.put(digest(TABLE))


def main():
    for method, tasks in (("fork", 12), ("forkserver", 3), ("spawn", 2)):
        context = multiprocessing.get_context(method)
        with context.Pool(2, maxtasksperchild=1) as pool:
            print(method, *pool.map(scribble, range(tasks), chunksize=1), sep="\n")
        total, queue = context.Value("i"), context.Queue()
        counters = [context.Process(target=count, args=(total, queue)) for _ in range(2)]
        for counter in counters:
            counter.start()
        print([queue.get() for _ in counters])
        for counter in counters:
            counter.join()
        print(total.value, [counter.exitcode for counter in counters], digest(TABLE))


if __name__ == "__main__":
    main()

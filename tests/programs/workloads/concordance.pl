# Hashes, regular expressions, interpreter threads and fork, over GoogleTest's sources.
use strict;
use warnings;
use threads;
use Digest::SHA qw(sha256_hex);
use Storable qw(dclone);

sub concordance {
    my %places;
    for my $path (@_) {
        open my $file, '<', $path or die "$path: $!";
        while (my $line = <$file>) {
            push @{ $places{ lc $1 } }, { line => $., text => $line } while $line =~ /(\w{4,})/g;
        }
    }
    return \%places;
}

sub digest {
    my ($places) = @_;
    my @entries = map { ($_, map { "$_->{line}:$_->{text}" } @{ $places->{$_} }) } sort keys %$places;
    return scalar(@entries) . ' ' . sha256_hex(@entries);
}

my @sources = sort glob '/usr/src/googletest/googletest/src/*.cc';
die 'no sources' unless @sources;
my @threads = map { threads->create(sub { digest(concordance(@_)) }, $_) } @sources[ 0 .. 3 ];
print $_->join, "\n" for @threads;

my $places = concordance(@sources);
my $pid = open(my $child, '-|') // die "fork: $!";
if ($pid == 0) {
    delete $places->{$_} for grep { /e/ } keys %$places;
    print digest($places), "\n";
    exit 0;
}
print 'child ', <$child>;
close $child or die "the child failed: $?";
print 'parent ', digest(dclone($places)), "\n";

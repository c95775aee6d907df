# Indexes each file's words and word pairs, then prints the commonest with their context.
use strict;
use warnings;

for my $path (@ARGV) {
    open my $file, '<', $path or die "$path: $!\n";
    my (@lines, %places, %pairs);
    while (my $line = <$file>) {
        my @words = map { ucfirst } $line =~ /(\w+)/g;
        push @lines, { number => $., words => \@words };
        push @{ $places{$_} }, $#lines for @words;
        $pairs{"$words[$_ - 1] $words[$_]"}++ for 1 .. $#words;
    }
    for my $word (sort { @{ $places{$b} } <=> @{ $places{$a} } or $a cmp $b } keys %places) {
        my $first = $lines[ $places{$word}[0] ];
        my $context = join ' ', map { $_ eq $word ? "[$_]" : lc } @{ $first->{words} };
        printf "%s %d %d: %s\n", $word, scalar @{ $places{$word} }, $first->{number}, $context;
    }
    print "$_ $pairs{$_}\n" for sort grep { $pairs{$_} > 2 } keys %pairs;
}

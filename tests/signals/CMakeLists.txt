oscar_subject(signals faults.c dispositions.c interruptions.c)
oscar_area(signals)

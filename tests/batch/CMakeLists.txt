oscar_subject(batch window.c)
oscar_area(batch)

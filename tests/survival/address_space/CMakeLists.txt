oscar_subject(survival_address_space limit.c locks.c)
oscar_area(survival_address_space)
set_directory_properties(PROPERTIES LABELS survival)

add_library(oscar_options STATIC base/options.c base/text.c)
target_include_directories(oscar_options PUBLIC .)

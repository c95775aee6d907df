/* A library that is there for what it links to. */
int middle;

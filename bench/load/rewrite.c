// Usage: bench-rewrite-in-c INPUT OUTPUT
#include <sprof/sprof.h>

#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  sprof_reader *reader = NULL;
  sprof_error *error = sprof_reader_open(argv[1], NULL, &reader);
  if (!error)
    error = sprof_reader_write(reader, argv[2], NULL);
  sprof_reader_free(reader);
  if (!error)
    return 0;
  fprintf(stderr, "%s\n", sprof_error_message(error));
  sprof_error_free(error);
  return 1;
}

# Each tool parses its command line, calls the library and prints.

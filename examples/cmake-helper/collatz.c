// Finds the number below a limit whose Collatz sequence is longest.
#include <stdio.h>
#include <stdlib.h>

static int count_steps(unsigned long number) {
  int steps = 0;
  while (number != 1) {
    if (number % 2 == 0)
      number /= 2;
    else
      number = 3 * number + 1;
    steps++;
  }
  return steps;
}

int main(int argc, char **argv) {
  unsigned long limit = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000000;
  unsigned long best = 1;
  int most_steps = 0;
  for (unsigned long number = 1; number < limit; number++) {
    int steps = count_steps(number);
    if (steps > most_steps) {
      best = number;
      most_steps = steps;
    }
  }
  printf("%lu takes %d steps\n", best, most_steps);
  return 0;
}

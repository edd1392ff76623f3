// A toy spelling checker: it finds the nearest word in a dictionary for each of many typos.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

// Without this the whole of so small a program would be inlined into main().
#define SEPARATE __attribute__((noinline))

SEPARATE std::string random_word(unsigned &seed) {
  std::string word;
  do {
    seed = seed * 1103515245 + 12345;
    word += static_cast<char>('a' + (seed >> 16) % 26);
  } while (word.size() < 4 || (word.size() < 14 && (seed >> 24) % 4 != 0));
  return word;
}

SEPARATE unsigned letter_set(const std::string &word) {
  unsigned letters = 0;
  for (char letter : word)
    letters |= 1U << (letter - 'a');
  return letters;
}

SEPARATE int distance(const std::string &from, const std::string &to) {
  int row[16];
  for (size_t j = 0; j <= to.size(); j++)
    row[j] = static_cast<int>(j);
  for (char letter : from) {
    int diagonal = row[0]++;
    for (size_t j = 1; j <= to.size(); j++) {
      int best = std::min(row[j], row[j - 1]) + 1;
      best = std::min(best, letter == to[j - 1] ? diagonal : diagonal + 1);
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row[to.size()];
}

SEPARATE int nearest(const std::vector<std::string> &dictionary, const std::string &typo) {
  int best = 99;
  for (const std::string &word : dictionary) {
    if ((letter_set(word) & letter_set(typo)) == 0)
      continue;
    best = std::min(best, distance(typo, word));
  }
  return best;
}

int main(int argc, char **argv) {
  int languages = argc > 1 ? std::atoi(argv[1]) : 300;
  unsigned seed = 1;
  long edits = 0;
  for (int language = 0; language < languages; language++) {
    std::vector<std::string> dictionary;
    for (int i = 0; i < 2000; i++)
      dictionary.push_back(random_word(seed));
    for (int i = 0; i < 20; i++)
      edits += nearest(dictionary, random_word(seed));
  }
  std::printf("%ld edits\n", edits);
}

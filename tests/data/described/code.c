volatile int a, b, c, d;
void main() {
  if (a > 1) // 1000
    b = b << 3; // 900
  if (c < 7) // 1000
    d = d / 5; // 20
  a = 0; // 1000
}

# Turns a public header into what Doxygen reads. No line is added or removed.

# The comment that opens a header describes the file.
1,/^(#|$)/ s,^//,///,
1 s,^///,/// \\overview,

# Which classes are friends is no part of the API.
s,^ *friend (class|struct) .*,,

# Markdown wants four spaces before code, where the headers have two.
s,^( *///)   ,\1     ,

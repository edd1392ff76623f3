# Turns a public header into what Doxygen reads. No line is added or removed.

# The comment that opens a header describes the file.
1,/^(#|$)/ s,^//,///,
1 s,^///,/// \\overview,

# Which classes are friends is no part of the API.
s,^ *friend (class|struct) .*,,

# Markdown wants four spaces before code, where the headers have two.
s,^( *///)   ,\1     ,

# In the C API, a plain comment after a blank line opens a part, and its first sentence is the title.
/^extern "C"/,$ {
  /^$/ {
    n
    s,^// ([A-Z][a-z ]+)(\. |$),/// \\part{\1} ,
  }
  /NOLINT/! s,^// ,/// ,
}

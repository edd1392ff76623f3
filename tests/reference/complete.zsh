# Usage: zsh -f complete.zsh bash|zsh FOLDER LINE...
#
# Starts that shell on a terminal, with the completion scripts in FOLDER. Types each line and a tab,
# and prints what the line has become.
zmodload zsh/zpty
shell=$1 folder=$2
shift 2

# Control-T prints the line and clears it.
case $shell in
bash)
  zpty terminal TERM=dumb HISTFILE=/dev/null INPUTRC=/dev/null bash --norc -i
  setup="for f in ${(q)folder}/*; do source \$f; done
    show() { echo \"<\"\"line>\$READLINE_LINE<\"\"/line>\"; READLINE_LINE=; }
    bind -x '\"\\C-t\": show'"
  ;;
zsh)
  zpty terminal TERM=dumb zsh -f -i
  setup="fpath=(${(q)folder} \$fpath); autoload -U compinit; compinit -u -D
    show() { print -r \"<\"\"line>\$BUFFER<\"\"/line>\"; BUFFER=; }
    zle -N show; bindkey -e; bindkey '^T' show"
  ;;
esac
zpty -w terminal "${setup//$'\n'/;}; echo is-\$((1 + 1))-ready"
zpty -r terminal output '*is-2-ready*'

for line; do
  zpty -wn terminal "$line"$'\t\C-t'
  zpty -r terminal output '*</line>*'
  output=${output##*<line>}
  print -r -- "${output%%</line>*}"
done
zpty -d terminal

// Runs a script with the core commands and regular expressions. Usage: driver SCRIPT ROUNDS
#include <jim.h>
#include <stdio.h>

int Jim_regexpInit(Jim_Interp *interp);
int Jim_InitStaticExtensions(Jim_Interp *interp) { return Jim_regexpInit(interp); }

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  Jim_Interp *interp = Jim_CreateInterp();
  Jim_RegisterCoreCommands(interp);
  Jim_InitStaticExtensions(interp);
  Jim_SetVariableStrWithStr(interp, "rounds", argv[2]);
  int status = Jim_EvalFile(interp, argv[1]);
  fprintf(status == JIM_OK ? stdout : stderr, "%s\n", Jim_String(Jim_GetResult(interp)));
  Jim_FreeInterp(interp);
  return status != JIM_OK;
}

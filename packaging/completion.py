"""Writes completions for bash, zsh and fish from the program's --help.

Usage: completion.py PROGRAM FOLDER
"""

import re
import sys
from pathlib import Path
from shlex import quote

from program_help import Entry, Help, read_help

BASH = """\
# Completion for surfheat, made from its --help.
_surfheat() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command='' word words
  COMPREPLY=()
  # Bash makes three words of --option=value.
  if [[ $current == = ]]; then
    current=''
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in
      @COMMANDS@) command=$word && break ;;
    esac
  done
  case $command:$previous in
@CASES@
  esac
  compopt +o default 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
# Where the function returns early, bash offers files.
complete -o default -F _surfheat surfheat
"""

ZSH = """\
#compdef surfheat
# Made from surfheat --help.
local context state state_descr line
local -A opt_args
_arguments @OPTIONS@ \\
  '1:command:->command' '*::argument:->argument' && return
if [[ $state == command ]]; then
  local -a subcommands=(@COMMANDS@)
  _describe command subcommands
  return
fi
case $words[1] in
@CASES@
esac
"""


def bash_value(option: Entry) -> str:
    if option.takes_file:
        return "return"
    if option.takes_folder:
        return "compopt +o default -o dirnames 2>/dev/null; return"
    return f"words={quote(' '.join(option.choices))}"


def bash(top: Help, commands: dict[str, Help]) -> str:
    cases = []
    for name, command in {"": top, **commands}.items():
        for option in command.options:
            if option.value:
                pattern = " | ".join(f"{name}:{flag}" for flag in option.names)
                cases.append(f"{pattern}) {bash_value(option)} ;;")
        flags = quote(" ".join(flag for option in command.options for flag in option.names))
        otherwise = "return" if name else f"words={quote(' '.join(commands))}"
        cases.append(f"{name}:*) [[ $current == -* ]] && words={flags} || {otherwise} ;;")
    script = BASH.replace("@COMMANDS@", " | ".join(commands))
    return script.replace("@CASES@", "\n".join(f"    {case}" for case in cases))


def zsh_value(option: Entry) -> str:
    if option.takes_file:
        return "_files"
    if option.takes_folder:
        return "_files -/"
    return f"({' '.join(option.choices)})" if option.choices else " "


def zsh_options(options: list[Entry]) -> str:
    specifications = []
    for option in options:
        text = re.sub(r"[][\\]", r"\\\g<0>", option.text)
        value = f":{option.value}:{zsh_value(option)}" if option.value else ""
        for flag in option.names:
            equals = "=" if value and flag.startswith("--") else ""
            specifications.append(quote(f"*{flag}{equals}[{text}]{value}"))
    return " \\\n    ".join(specifications)


def zsh(top: Help, commands: dict[str, Help]) -> str:
    summaries = " ".join(quote(f"{name}:{command.summary}") for name, command in commands.items())
    cases = "\n".join(
        f"  {name}) _arguments {zsh_options(command.options)} '*:file:_files' ;;"
        for name, command in commands.items()
    )
    script = ZSH.replace("@OPTIONS@", zsh_options(top.options))
    return script.replace("@COMMANDS@", summaries).replace("@CASES@", cases)


def fish_option(option: Entry) -> str:
    words = [
        f"-{'l' if name.startswith('--') else 's'} {name.lstrip('-')}" for name in option.names
    ]
    if option.takes_file:
        words.append("-r -F")
    elif option.takes_folder:
        words.append("-x -a '(__fish_complete_directories)'")
    elif option.value:
        words.append(f"-x -a {quote(' '.join(option.choices))}")
    return " ".join([*words, "-d", quote(option.text)])


def fish(top: Help, commands: dict[str, Help]) -> str:
    before = f"complete -c surfheat -n 'not __fish_seen_subcommand_from {' '.join(commands)}'"
    lines = ["# Completion for surfheat, made from its --help."]
    lines += [f"{before} {fish_option(option)}" for option in top.options]
    for name, command in commands.items():
        within = f"complete -c surfheat -n '__fish_seen_subcommand_from {name}'"
        lines.append(f"{before} -f -a {name} -d {quote(command.summary)}")
        lines += [f"{within} {fish_option(option)}" for option in command.options]
    return "\n".join([*lines, ""])


def main(program: str, folder: Path) -> None:
    top, commands = read_help(program)
    for shell, script in {"bash": bash, "zsh": zsh, "fish": fish}.items():
        (folder / f"surfheat.{shell}").write_text(script(top, commands), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

"""Tab completes in a real bash and a real zsh, on a terminal."""

import os
import pty
import re
import select
import subprocess
import tty

import pytest

from harness import TIMEOUT_S, Hotspur, tool

# Ctrl-T prints the line as it stands, and clears it.
BASH = r"""
source {share}/bash-completion/completions/hotspur
bind -x '"\C-t": printf "<<%s>>" "$READLINE_LINE"; READLINE_LINE='
PS1='<<ready>>'
"""
ZSH = r"""
fpath=({share}/zsh/site-functions $fpath)
autoload -U compinit && compinit -u -D
show() {{ print -rn -- "<<$BUFFER>>"; BUFFER= }}
zle -N show && bindkey -e && bindkey '^T' show
unsetopt auto_list
PS1='<<ready>>'
"""
SHELLS = {
    "bash": (["bash", "--rcfile", ".zshrc", "-i"], BASH),
    "bash-completion": (
        ["bash", "--rcfile", ".zshrc", "-i"],
        "source /usr/share/bash-completion/bash_completion" + BASH,
    ),
    "zsh": (["zsh", "--no-globalrcs", "-i"], ZSH),
}

# What is typed, and what Tab adds to it.
CASES = [
    ("rep", "ort"),
    ("help ver", "ify"),
    ("record --freq", "uency"),
    ("record --collector pt", "race"),
    ("record --collector=pt", "race"),
    ("record --analysis threading,mem", "ory-access"),
    ("record -q -o ga", "me.hsp"),
    ("record -F 4000 sha512", "sum"),
    ("record -- cat gam", "e."),
    ("record cat --freq", ""),
    ("report bott", "om-up"),
    ("report --format csv bott", "om-up"),
    ("report hotspots bott", ""),
    ("report ga", "me.hsp"),
    ("report tasks two", "\\ words.hsp"),
    ("report tasks odd", "-name"),
    ("report --group-by thread,modu", "le"),
    ("report --group-by=thread,modu", "le"),
    ("report --filter fib", "er"),
    ("report --filter task=Physics --inl", "ine"),
    ("report --function ga", ""),
    ("report tasks --sort p9", "9_s"),
    ("report --classes game.t", "xt"),
    ("diff top", "-down"),
    ("diff summ", ""),
    ("diff --metric ela", "psed"),
    ("export spee", "dscope"),
    ("control game.hsp sna", "pshot"),
    ("resolve --search-dir sym", "bols"),
    ("-coll", "ect"),
    ("-report hotspots -result-dir sym", "bols"),
]


class Terminal:
    def __init__(self, master):
        self.master = master
        self.unread = b""

    def next_mark(self):
        while not (found := re.search(rb"<<(.*?)>>", self.unread)):
            assert select.select([self.master], [], [], TIMEOUT_S)[0], self.unread
            self.unread += os.read(self.master, 4096)
        assert not re.search(rb"_hotspur|not found", self.unread), self.unread
        self.unread = self.unread[found.end() :]
        return found[1].decode()

    def complete(self, line):
        os.write(self.master, line.encode() + b"\t\x14")
        return next(mark for mark in iter(self.next_mark, None) if mark != "ready")


@pytest.fixture(params=SHELLS)
def terminal(request, executable, folder):
    command, start_up = SHELLS[request.param]
    (folder / ".zshrc").write_text(start_up.format(share=executable.parents[1] / "share"))
    for name in ["game.hsp", "game.txt", "two words.hsp", "odd-name", "symptoms.txt"]:
        (folder / name).touch()
    (folder / "symbols").mkdir()
    master, slave = pty.openpty()
    tty.setraw(slave)
    options = Hotspur(executable, folder).process_options({"TERM": "vt100", "PATH": "/usr/bin"})
    streams = {"stdin": slave, "stdout": slave, "stderr": slave}
    with subprocess.Popen(command, start_new_session=True, **streams, **options) as shell:
        os.close(slave)
        try:
            started = Terminal(master)
            assert started.next_mark() == "ready"
            yield started
        finally:
            shell.kill()
            os.close(master)


def test_tab_completes_the_word(terminal):
    got = {typed: terminal.complete(f"hotspur {typed}").rstrip(" ,/") for typed, _ in CASES}
    assert got == {typed: f"hotspur {typed}{added}" for typed, added in CASES}


def offered(executable, *words):
    script = (
        'source "$0"; COMP_WORDS=(hotspur "$@"); COMP_CWORD=$#; _hotspur; echo "${COMPREPLY[@]}"'
    )
    path = executable.parents[1] / "share/bash-completion/completions/hotspur"
    return tool("bash", "-c", script, path, *words, cwd=path.parent).split()


def test_all_that_help_lists_is_offered(hotspur, executable):
    assert offered(executable, "") == hotspur.commands()
    for command in hotspur.commands():
        text = hotspur.run(command, "--help").stdout
        assert offered(executable, command, "-") == re.findall(r"(?m)^  (?:-\w,|   ) (--\S+)", text)

    views, keys = hotspur.run("report", "--help").stdout.split("\n\n")[-3:-1]
    assert offered(executable, "report", "") == re.findall(r"(?m)^  (\S+)", views)
    assert offered(executable, "report", "--group-by", "") == re.findall(r"(?m)^  (\S+)", keys)

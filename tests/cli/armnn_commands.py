"""Calls Arm NN's commands, which lie beside the pinnace command."""

from support.command import PINNACE, call


def run_tool(name, *words, **options):
    done = call(*words, program=[PINNACE.with_name(name)], **options)
    assert done.returncode == 0, done.stderr
    return done


def tool_error(name, *words):
    done = call(*words, program=[PINNACE.with_name(name)])
    assert done.returncode == 1, done.stdout
    assert done.stderr.splitlines()[-1].startswith("pinnace: error: ")
    return done.stderr

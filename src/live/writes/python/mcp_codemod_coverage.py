# Loaded by `sitecustomize.py`. It keeps the lines of the server's own code that have run since the last reply.
import os
import sys
import threading

NOT_OWN = (os.path.dirname(__file__), os.path.dirname(os.__file__), "<")
ran = set()


def on_line(frame, _event, _argument):
    ran.add((frame.f_code.co_filename, frame.f_lineno))
    return on_line


def on_call(frame, _event, _argument):
    file = frame.f_code.co_filename
    return None if "-packages" in file or file.startswith(NOT_OWN) else on_line


def take_lines():
    global ran
    taken, ran = ran, set()
    return [{"file": os.path.realpath(file), "line": line} for file, line in list(taken)]


sys.settrace(on_call)
threading.settrace(on_call)

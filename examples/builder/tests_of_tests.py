"""What builder.pl asks of the tests that a model writes. Here they are the module `solution`."""

import ast
import inspect

import solution


def test_the_reply_is_tests_and_not_the_code_that_they_test():
    nodes = list(ast.walk(ast.parse(inspect.getsource(solution))))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    assert any(each.name.startswith("test") for each in functions), "Write a function test_..."
    assert any(isinstance(node, ast.Assert) for node in nodes), "Assert something."
    assert not any(isinstance(node, ast.ClassDef) for node in nodes), "Define no class."

% Builds a small Python project: a folder, a scaffold, tests, and a data model that passes them.
%
%   orlog query examples/builder/builder.pl "build(shop)"
%
% Kill it at any moment and run it again: each action still happens once. If no code can pass the
% tests, the tests are withdrawn, their file is removed, and the model writes them anew.

brief("Item(name, price, count) is a dataclass. Its method total() returns price times count").

build(Folder) :-
    action(folder(Folder), new_folder(Folder), [done(exists_directory(Folder))]),
    add_file(Folder, 'pyproject.toml', "[project]\nname = \"model\"\nversion = \"0.1.0\""),
    brief(Brief),
    tests(Brief, Tests),
    string_concat("from model import *\n\n\n", Tests, TestFile),
    add_file(Folder, 'test_model.py', TestFile),
    data_model(Brief, Tests, Code),
    add_file(Folder, 'model.py', Code).

% Nothing can prove that tests are right, so they stay an assumption.
tests(Brief, Tests) :-
    @("'Tests' is one short pytest function, with no import and no class, that tests 'Brief'",
      [Tests : text, check(python_passes(Tests, file("tests_of_tests.py")))]).

data_model(Brief, Tests, Code) :-
    @("'Code' is the Python class for 'Brief', with its imports. It must pass 'Tests'",
      [Code : text, verify(python_passes(Code, Tests)), max_samples(6), backtrack_to(tests/2)]).

% A folder that is already there is not ours to write in.
new_folder(Folder) :-
    \+ exists_directory(Folder),
    make_directory_path(Folder).

% The key names the text too, so that a new answer makes a new action.
add_file(Folder, Name, Text) :-
    directory_file_path(Folder, Name, Path),
    variant_sha1(Text, Hash),
    action(file(Path, Hash), write_text(Path, Text),
           [done(holds_text(Path, Text)), undo(delete_file(Path))]).

write_text(Path, Text) :-
    setup_call_cleanup(open(Path, write, Stream), format(Stream, "~w~n", [Text]), close(Stream)).

holds_text(Path, Text) :-
    exists_file(Path),
    read_file_to_string(Path, Found, []),
    string_concat(Text, "\n", Found).

:- example(data_model("Point", "def test_x(): assert Point().x == 0", "class Point: x = 0"), true).
:- example(data_model("Point", "def test_x(): assert Point().x == 0", "class Point: x = 1"), false).

:- module(orlog_traits, [trait/2, has_trait/2, changes_state/1, plain/1, library_traits/4]).

/** <module> What running a goal can do

Traits are a bit set. A library predicate has a side effect unless it is listed
here, because the scout and why/1 run whatever has none.
*/

%!  trait(?Name, ?Bit) is nondet.
%
%   A goal may reach an `oracle`, call a goal that is not known until it runs
%   (`open`), have an `effect`, write to the current `output`, `raise` an error, or
%   read `files`.

trait(oracle, 1).
trait(open, 2).
trait(effect, 4).
trait(output, 8).
trait(raise, 16).
trait(files, 32).

%!  has_trait(+Traits, +Name) is semidet.
%
%   True when Traits includes Name.

has_trait(Traits, Name) :-
    trait(Name, Bit),
    Traits /\ Bit =\= 0.

%!  changes_state(+Traits) is semidet.
%
%   True when a goal has an effect, or is open and so may have one.

changes_state(Traits) :-
    Traits /\ 6 =\= 0.

%!  plain(+Traits) is semidet.
%
%   True when a goal does nothing but compute, so that a model's clauses may call it.

plain(Traits) :-
    trait(raise, Raise),
    Traits /\ \Raise =:= 0.

%!  library_traits(+Module, +Name, +Arity, -Traits) is det.
%
%   Traits are those of a library predicate, leaving aside the goals it is given.

library_traits(Module, Name, Arity, Traits) :-
    (   total(Total), memberchk(Name, Total)
    ->  Names = []
    ;   output(Output), memberchk(Name/Arity, Output)
    ->  Names = [output, raise]
    ;   memberchk(Name, [exists_file, exists_directory, read_file_to_string])
    ->  Names = [files, raise]
    ;   (   pure_modules(Modules), memberchk(Module, Modules)
        ;   pure(Pure), memberchk(Name, Pure)
        )
    ->  Names = [raise]
    ;   Names = [effect, raise]
    ),
    foldl(add_trait, Names, 0, Traits).

add_trait(Name, Traits0, Traits) :-
    trait(Name, Bit),
    Traits is Traits0 \/ Bit.

total([ ',', ;, '|', ->, *->, \+, !, ^, >>, not, true, otherwise, fail, false, call, once, ignore,
        forall, findall, catch, =, \=, ==, \==, @<, @>, @=<, @>=, =@=, \=@=, dif, var, nonvar,
        atom, number, atomic, compound, integer, float, string, is_list, ground, callable,
        member, append, select, maplist, include, exclude ]).

output([ write/1, writeln/1, print/1, writeq/1, write_canonical/1, write_term/2, nl/0, tab/1,
         put_char/1, format/1, format/2, flush_output/0, portray_clause/1, listing/1 ]).

pure_modules([ lists, apply, aggregate, pairs, assoc, ordsets, rbtrees, heaps, ugraphs, yall,
               solution_sequences, strings, error, occurs, terms, sort, date, dicts, clpfd, clpb,
               dcg_basics, dcg_high_order, when, swi_option, varnumbers, pcre, utf8, ctypes,
               '$dcg', '$bags', '$dicts' ]).

pure([ is, <, >, =<, >=, =:=, =\=, =.., ?=, succ, plus, between, repeat, compare, rational, blob,
       is_dict, functor, arg, compound_name_arity, compound_name_arguments, copy_term,
       copy_term_nat, duplicate_term, term_variables, term_hash, variant_sha1, numbervars,
       subsumes_term, unify_with_occurs_check, acyclic_term, cyclic_term, unifiable, length,
       memberchk, sort, msort, keysort, atom_codes, atom_chars, char_code, atom_length,
       atom_number, atom_string, atom_to_term, atom_concat, atomic_list_concat, atomics_to_string,
       number_codes, number_chars, number_string, name, term_to_atom, term_string, sub_atom,
       sub_atom_icasechk, sub_string, string_concat, string_length, string_chars, string_codes,
       string_code, string_lower, string_upper, text_concat, text_to_string, split_string,
       upcase_atom, downcase_atom, char_type, code_type, divmod, truncate,
       nth_integer_root_and_remainder, get_dict, put_dict, del_dict, dict_pairs, dict_create,
       date_time_stamp, stamp_date_time, clause, current_predicate, predicate_property,
       current_op, current_prolog_flag, nb_getval, b_getval, nb_current, strip_module, freeze,
       frozen, get_attr, put_attr, attvar, apply, setup_call_cleanup, call_cleanup,
       setup_call_catcher_cleanup, catch_with_backtrace, tnot, directory_file_path,
       file_base_name, file_directory_name, file_name_extension ]).

:- module(orlog_store,
          [ loading/0, spec_module/1, site/3, tail/4, tail_clause/4, constraint/2, example/4,
            ruling/3, settled/4, row/3, clause_where/2
          ]).

/** <module> What is known about the spec, beside its ordinary clauses */

%!  loading is semidet.
%
%   The spec is being loaded.

%!  spec_module(?Module) is semidet.
%
%   Queries run in Module.

%!  site(?Id, ?Module, ?Oracle) is nondet.
%
%   The spec holds Oracle, a '$oracle'/4 goal. See options.pl.

%!  tail(?Pattern, ?Module, ?Id, ?Kind) is nondet.
%
%   A predicate's tail is its first fallback and the clauses below it. Kind is
%   `rule`, or one(Positions) or many(Positions) for a fallback whose typed
%   outputs are at Positions. Pattern is the head with those arguments unbound.

%!  tail_clause(?Id, ?Head, ?Body, ?Where) is nondet.
%
%   The clause for an entry of tail/4. Body is qualified with its module.

%!  constraint(?Body, ?Where) is nondet.
%
%   The qualified goal Body must never hold.

%!  example(?Goal, ?Expected, ?Names, ?Where) is nondet.
%
%   The spec expects Goal to have the status Expected.

%!  ruling(?Claim, ?Truth, ?Id) is nondet.
%
%   A person said that Claim is `true` or `false`.

%!  settled(?Claim, ?Text, ?Truth, ?Question) is nondet.
%
%   The oracle with Text settled Claim. Kept only where a constraint can see it.

%!  row(?Ref, ?File, ?Line) is nondet.
%
%   A `facts` directive made the clause Ref from the row at this Line of File.

:- dynamic
    loading/0, spec_module/1, site/3, tail/4, tail_clause/4, constraint/2, example/4,
    ruling/3, settled/4, row/3.

%!  clause_where(+Ref, -Where) is det.
%
%   Where is File:Line, or `none` for a clause that no file holds.

clause_where(Ref, Where) :-
    (   clause_property(Ref, file(File)),
        clause_property(Ref, line_count(Line))
    ->  Where = File:Line
    ;   row(Ref, File, Line)
    ->  Where = File:Line
    ;   Where = none
    ).

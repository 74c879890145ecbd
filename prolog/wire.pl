:- module(orlog_wire, [term_wire/2, wire_term/2, kept_wire/2, wire_kept/2]).

/** <module> Terms as plain data

janus evaluates some terms while it converts them, and crashes on others, so
only atoms, finite numbers and lists ever cross. orlog/wire.py is the other half.

  | List       | [0|Items]        | Variable | [3, Name]       |
  | String     | [1, Text]        | inf, nan | [4, Text]       |
  | Rational   | [2, Num, Den]    | Compound | [Name|Arguments]|
*/

%!  term_wire(@Term, -Wire) is det.
%
%   Wire encodes Term. A subterm '$name'(Name) stands for the variable Name.
%
%   @error orlog(cyclic_term) or orlog(deep_term(Limit)).

term_wire(Term, Wire) :-
    (   \+ acyclic_term(Term)
    ->  throw(error(orlog(cyclic_term), _))
    ;   ground(Term)
    ->  encode(Term, 0, Wire)
    ;   copy_term_nat(Term, Copy),
        numbervars(Copy, 0, _, [functor_name('$name')]),
        encode(Copy, 0, Wire)
    ).

encode(Term, Depth0, Wire) :-
    (   compound(Term)
    ->  (   Depth0 < 200
        ->  Depth is Depth0 + 1
        ;   throw(error(orlog(deep_term(200)), _))
        ),
        encode_compound(Term, Depth, Wire)
    ;   atom(Term)
    ->  Wire = Term
    ;   integer(Term)
    ->  Wire = Term
    ;   encode_atomic(Term, Wire)
    ).

encode_compound(Term, Depth, Wire) :-
    (   is_list(Term)
    ->  Wire = [0|Wires],
        encode_all(Term, Depth, Wires)
    ;   Term = '$name'(Name),
        ( atom(Name) ; integer(Name) )
    ->  Wire = [3, Name]
    ;   is_dict(Term)
    ->  dict_pairs(Term, Tag, Pairs),
        encode(dict(Tag, Pairs), Depth, Wire)
    ;   compound_name_arguments(Term, Name, Arguments),
        (   atom(Name)
        ->  Wire = [Name|Wires]
        ;   format(atom(Text), '~w', [Name]),
            Wire = [Text|Wires]
        ),
        encode_all(Arguments, Depth, Wires)
    ).

encode_all([], _, []).
encode_all([Term|Terms], Depth, [Wire|Wires]) :-
    encode(Term, Depth, Wire),
    encode_all(Terms, Depth, Wires).

encode_atomic(Term, Wire) :-
    (   Term == []
    ->  Wire = [0]
    ;   string(Term)
    ->  Wire = [1, Term]
    ;   rational(Term, Numerator, Denominator)
    ->  Wire = [2, Numerator, Denominator]
    ;   \+ float(Term)
    ->  format(atom(Wire), '~w', [Term])
    ;   float_class(Term, nan)
    ->  Wire = [4, nan]
    ;   float_class(Term, infinite)
    ->  ( Term > 0 -> Wire = [4, inf] ; Wire = [4, '-inf'] )
    ;   Wire = Term
    ).

%!  wire_term(+Wire, -Term) is det.
%
%   Term is what Wire encodes. Variables with the same name are shared.

wire_term(Wire, Term) :-
    decode(Wire, _Names, Term0),
    Term = Term0.

decode(Wire, Names, Term) :-
    (   Wire = [Tag|Parts]
    ->  (   integer(Tag)
        ->  decode_tagged(Tag, Parts, Names, Term)
        ;   decode_all(Parts, Names, Arguments),
            compound_name_arguments(Term, Tag, Arguments)
        )
    ;   Term = Wire
    ).

decode_tagged(0, Wires, Names, List) :-
    decode_all(Wires, Names, List).
decode_tagged(1, [Text], _, String) :-
    atom_string(Text, String).
decode_tagged(2, [Numerator, Denominator], _, Rational) :-
    Rational is Numerator rdiv Denominator.
decode_tagged(3, [Name], Names, Var) :-
    (   Name == '_'
    ->  true
    ;   memberchk(Name=Var, Names)
    ).
decode_tagged(4, [Text], _, Float) :-
    (   Text == '-inf'
    ->  Float is -inf
    ;   Float is Text
    ).

decode_all([], _, []).
decode_all([Wire|Wires], Names, [Term|Terms]) :-
    decode(Wire, Names, Term),
    decode_all(Wires, Names, Terms).

%!  kept_wire(@Term, -Wire) is det.
%!  wire_kept(+Wire, -Term) is det.
%
%   The same for a term that Python only keeps, so that its dicts come back as dicts.

kept_wire(Term, Wire) :-
    (   acyclic_term(Term)
    ->  mapsubterms(packed_dict, Term, Packed)
    ;   Packed = Term
    ),
    term_wire(Packed, Wire).

wire_kept(Wire, Term) :-
    wire_term(Wire, Packed),
    mapsubterms(unpacked_dict, Packed, Term).

packed_dict(Dict, '$dict'(Tag, Packed)) :-
    is_dict(Dict),
    dict_pairs(Dict, Tag, Pairs),
    mapsubterms(packed_dict, Pairs, Packed).

unpacked_dict(Term, Dict) :-
    nonvar(Term),
    Term = '$dict'(Tag, Packed),
    mapsubterms(unpacked_dict, Packed, Pairs),
    dict_pairs(Dict, Tag, Pairs).

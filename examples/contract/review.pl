% Check a contract against a purchasing policy, and cite the words behind each finding.
%
%   orlog query examples/contract/review.pl "finding('examples/contract/contract.txt', Rule, Words, At)"
%
% The contract may be any length. It is read a passage at a time, and the passage comes first in
% each prompt, so that the questions about it share a prefix cache. A quote always occurs in
% the contract, but which one is the model's judgement: the small local model sometimes cites
% the sentence beside the right one.

% objection(Rule, Words, Meaning): a passage is worth asking about only if it has one of Words.
objection(auto_renewal, [renew], "the agreement renews automatically").
objection(price_rises, [increase, raise], "the supplier may increase the fees").
objection(data_sharing, [sell, share], "the supplier may sell or share the customer's data").
objection(exit_fee, [terminat, cancel], "the customer must pay a fee to end the agreement early").

says(Passage, Meaning) :-
    @("Does 'Passage' say that 'Meaning'?",
      [examples([ says('Rent is fixed. The tenant pays for all repairs.', "the tenant pays for repairs"),
                  \+ says('Goods ship on Mondays. Returns are free.', "returns cost money") ])]).

evidence(Passage, Meaning, Quote) :-
    @("'Quote' is the sentence in 'Passage' which says that 'Meaning'", [Quote : quote(Passage)]).

% finding(+File, -Rule, -Words, -At): Words break Rule, and start at character At of File.
finding(File, Rule, Words, At) :-
    read_file_to_string(File, Contract, [encoding(utf8)]),
    finding_in(Contract, Rule, Words, At).

finding_in(Contract, Rule, Words, At) :-
    passage(Contract, Start-_, Passage),
    objection(Rule, Stems, Meaning),
    once(( member(Stem, Stems), sub_atom_icasechk(Passage, _, Stem) )),
    says(Passage, Meaning),
    evidence(Passage, Meaning, quote(Words, Offset, _)),
    At is Start + Offset.

:- example(finding_in('Fees are due monthly. This agreement renews automatically each year.',
                      auto_renewal, _, 22), true).
:- example(finding_in('Fees are due monthly.', _, _, _), false).

:- module(orlog_link, [request/2, notify/1]).

/** <module> Messages to Python

A message is a list of plain data that starts with its name. While Prolog
waits for a reply, Python may send a request of its own, so messages nest.
*/

%!  request(+Message, -Reply) is det.
%
%   Send Message, and serve Python's requests until its Reply comes. Aborts if
%   Python ends the query, because catch/3 cannot swallow an abort.

request(Message, Reply) :-
    (   thread_self(main)
    ->  janus:py_call('__main__':exchange(Message), Received)
    ;   throw(error(orlog(other_thread), _))
    ),
    (   Received = [serve, Request]
    ->  orlog_serve:response(Request, Response),
        request(Response, Reply)
    ;   Received == [stop]
    ->  abort
    ;   Reply = Received
    ).

%!  notify(+Message) is det.
%
%   Send Message, which has no reply.

notify(Message) :-
    janus:py_call('__main__':send(Message), _).

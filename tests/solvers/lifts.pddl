; Uses every construct that orlog reads.
(define (domain LIFTS)
  (:requirements :adl :action-costs)
  (:types guest porter - person floor)
  (:constants lobby - floor)
  (:predicates (lift-at ?f - floor) (waits ?p - person ?f - floor) (aboard ?p - person)
               (locked ?f - floor) (alarm))
  (:functions (total-cost) - number)
  (:action move
    :parameters (?from ?to - floor)
    :precondition (and (lift-at ?from) (not (= ?from ?to))
                       (imply (locked ?to) (exists (?p - porter) (aboard ?p))))
    :effect (and (not (lift-at ?from)) (lift-at ?to) (increase (total-cost) 1)))
  (:action get-in
    :parameters (?p - person ?f - floor)
    :precondition (and (lift-at ?f) (waits ?p ?f))
    :effect (and (aboard ?p) (not (waits ?p ?f))))
  (:action all-out
    :parameters (?f - floor)
    :precondition (and (lift-at ?f) (or (alarm) (not (= ?f lobby))))
    :effect (forall (?p - person) (when (aboard ?p) (and (waits ?p ?f) (not (aboard ?p))))))
  (:action ring
    :parameters ()
    :precondition (forall (?p - guest) (not (aboard ?p)))
    :effect (and (not (alarm)) (alarm))))

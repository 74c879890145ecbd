; A courier carries one parcel at a time along one-way roads.
(define (domain courier)
  (:requirements :strips :typing)
  (:types parcel place)
  (:predicates (courier_at ?p - place)
               (lies_at ?x - parcel ?p - place)
               (road ?from ?to - place)
               (carried ?x - parcel)
               (bag_empty))

  (:action ride
    :parameters (?from ?to - place)
    :precondition (and (courier_at ?from) (road ?from ?to))
    :effect (and (courier_at ?to) (not (courier_at ?from))))

  (:action collect
    :parameters (?x - parcel ?p - place)
    :precondition (and (courier_at ?p) (lies_at ?x ?p) (bag_empty))
    :effect (and (carried ?x) (not (lies_at ?x ?p)) (not (bag_empty))))

  (:action deliver
    :parameters (?x - parcel ?p - place)
    :precondition (and (courier_at ?p) (carried ?x))
    :effect (and (lies_at ?x ?p) (bag_empty) (not (carried ?x)))))

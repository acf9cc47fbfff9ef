(* What the engine's rules are claimed to do, for any number of classes, rows and ties. `Code.v` has the rules. *)
Require Import Arrays.
Require Code.

(* A rule sees a number less some slack and plus some slack. It is sound if, whatever the slack, it marks every right
   answer. It is exact if, with no slack, it marks no other. *)
Definition sound_and_exact (rule : (nat -> nat -> nat -> R) -> (nat -> nat) -> bool) (is_right : Prop) :=
  forall leader,
    (forall slack, (forall n i j, 0 <= slack n i j) -> is_right -> rule slack leader = true) /\
    (rule (fun _ _ _ => 0) leader = true -> is_right).

(** The highest score *)

Definition is_highest places (scores : nat -> R) c := forall i, In i places -> scores i <= scores c.

Definition highest_score := forall K scores c, In c (classes K) ->
  sound_and_exact (fun slack leader => Code.highest slack leader K scores c) (is_highest (classes K) scores c) /\
  sound_and_exact (fun slack leader => Code.highest_by_differences slack leader K scores c)
    (is_highest (classes K) scores c).

(** Costs *)

Definition posterior K scores k := exp (scores k) / sum (classes K) (fun j => exp (scores j)).
Definition expected_cost K scores (costs : nat -> nat -> R) answer :=
  sum (classes K) (fun truth => costs truth answer * posterior K scores truth).
Definition is_cheapest K scores costs answers := is_highest answers (fun j => - expected_cost K scores costs j).

Definition least_cost := forall K scores costs answers c, (0 < K)%nat -> In c answers ->
  sound_and_exact (fun slack leader => Code.cheapest slack leader K scores costs answers c)
    (is_cheapest K scores costs answers c).

(* The engine applies a rule again to the answers that are still marked, which include all the right ones. *)
Definition narrowing := forall places marked scores c, incl marked places -> In c marked ->
  (forall i, In i places -> is_highest places scores i -> In i marked) ->
  (is_highest marked scores c <-> is_highest places scores c).

(** The k nearest rows. Each distinct row has any number of copies. *)

(* A list of k is right if no row that is left out is nearer than one in it. *)
Definition is_right_list rows (distance : nat -> R) copies k (chosen : nat -> nat) :=
  total rows chosen = k /\ (forall i, In i rows -> chosen i <= copies i)%nat /\
  forall i j, In i rows -> In j rows -> (0 < chosen i)%nat -> (chosen j < copies j)%nat -> distance i <= distance j.

(* A list fits the marks if it has all copies of the nearer rows, and otherwise only tied ones. *)
Definition fits_marks rows lower upper copies k (chosen : nat -> nat) :=
  total rows chosen = k /\ forall i, In i rows ->
    if Code.is_nearer rows lower upper copies k i then chosen i = copies i
    else if Code.is_tied rows lower upper copies k i then (chosen i <= copies i)%nat else chosen i = O.

Definition k_nearest := forall rows distance copies k chosen, (0 < k <= total rows copies)%nat ->
  (forall lower upper, (forall i, In i rows -> lower i <= distance i <= upper i) ->
    is_right_list rows distance copies k chosen -> fits_marks rows lower upper copies k chosen) /\
  (fits_marks rows distance distance copies k chosen -> is_right_list rows distance copies k chosen).

(** Votes. Each class has a vote from the rows inside, and some tied rows, which all have one weight. *)

Definition can_win K (inside : nat -> R) weight tied vacancies c :=
  exists picks : nat -> nat, total (classes K) picks = vacancies /\
    (forall i, In i (classes K) -> picks i <= tied i)%nat /\
    is_highest (classes K) (fun i => inside i + weight * INR (picks i)) c.

(* The code takes a shorter way if no query at all has vacancies. `contested` says whether some query has. *)
Definition is_rule_for_votes rule (is_allowed : R -> Prop) := forall contested K inside weight tied vacancies c,
  is_allowed weight -> In c (classes K) -> (vacancies <= total (classes K) tied)%nat ->
  ((0 < vacancies)%nat -> contested = true) ->
  sound_and_exact (fun slack leader => rule slack leader contested K inside weight tied vacancies c)
    (can_win K inside weight tied vacancies c).

Definition votes :=
  is_rule_for_votes Code.can_win_on_counts (fun weight => weight = 1) /\
  is_rule_for_votes Code.can_win_on_balls (fun weight => 0 <= weight) /\
  is_rule_for_votes Code.can_win_on_fractions (fun weight => 0 <= weight).

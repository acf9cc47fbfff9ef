(* What the traced code is written in. An array is a function, and the places of its entries are a list. *)
From Coq Require Export Reals Lra Lia List Bool.
Global Open Scope R_scope.

Definition at_most (x y : R) := if Rle_dec x y then true else false.
Definition equal x y := at_most x y && at_most y x.
Definition classes K := seq 0 K.

Section Arrays.
  Context {Place : Type}.
  Implicit Types (places : list Place) (values : Place -> R) (copies : Place -> nat).

  Definition sum places values := fold_right (fun i rest => values i + rest) 0 places.
  Definition total places copies := fold_right (fun i rest => copies i + rest)%nat O places.

  Definition largest places values :=
    match places with nil => 0 | first :: _ => fold_right (fun i => Rmax (values i)) (values first) places end.

  (* How many of the values are at most x, where each counts as often as it has copies. *)
  Definition how_many places values copies x := total places (fun i => if at_most (values i) x then copies i else O).

  (* The least of the values that at least k of them do not exceed. *)
  Definition kth_smallest places values copies k :=
    - largest (filter (fun i => k <=? how_many places values copies (values i))%nat places) (fun i => - values i).

  (* Each place so many times, with the number of its repeat from 0. *)
  Definition repeated places copies := flat_map (fun i => map (pair i) (seq 0 (copies i))) places.
End Arrays.

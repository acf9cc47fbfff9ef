(* The proofs of the claims in `Rules.v`. *)
Require Import Arrays Counting Rules.
Require Code.

(* Note that each slack in sight is not negative. *)
Ltac slacks :=
  repeat match goal with slack : nat -> nat -> nat -> R, S : forall _ _ _, 0 <= _ |- _ =>
    match goal with |- context [slack ?n ?i ?j] => generalize (slack n i j) (S n i j); intros ? ? end end.

Lemma less_the_leader (f : nat -> R) i leader : (if (i =? leader)%nat then INR 0 else f i - f leader) = f i - f leader.
Proof. destruct (Nat.eqb_spec i leader); subst; simpl; lra. Qed.

Theorem highest_score : Rules.highest_score.
Proof.
  intros K scores c C. unfold Code.highest, Code.highest_by_differences.
  split; intros leader; (split; [intros slack S |]); rewrite at_most_true, (largest_le _ _ c _ C);
    intros H i I; specialize (H i I); revert H; rewrite ?less_the_leader; slacks; lra.
Qed.

Theorem narrowing : Rules.narrowing.
Proof.
  intros places marked scores c M C All. split; intros H i I; auto.
  destruct (largest_in places scores i I) as [best [B E]].
  assert (Best : is_highest places scores best) by (intros j J; rewrite <- E; apply largest_ge, J).
  eapply Rle_trans; [apply Best, I | apply H, All; auto].
Qed.

(* The savings that the code compares are those expected, times a positive number and plus another. *)
Lemma savings K scores costs answers leader : (0 < K)%nat ->
  let matters := filter (fun k => existsb (fun j => negb (equal (costs k j) (costs k (hd O answers)))) answers) (classes K) in
  exists scale shift, 0 < scale /\ forall j, In j answers -> - expected_cost K scores costs j =
    - sum matters (fun k => costs k j * exp (if (k =? leader)%nat then INR 0 else scores k - scores leader)) * scale + shift.
Proof.
  intros P matters. set (whole := sum (classes K) (fun j => exp (scores j))).
  assert (W : 0 < whole).
  { unfold whole, classes. destruct K. lia. simpl. generalize (exp_pos (scores O)), (seq 1 K).
    induction l; simpl; [| pose proof (exp_pos (scores a))]; lra. }
  set (keep := fun k => existsb (fun j => negb (equal (costs k j) (costs k (hd O answers)))) answers) in *.
  exists (exp (scores leader) / whole),
    (- sum (filter (fun k => negb (keep k)) (classes K)) (fun k => costs k (hd O answers) * posterior K scores k)).
  split. { apply Rdiv_lt_0_compat; auto using exp_pos. }
  intros j J. unfold expected_cost. rewrite (sum_split _ _ keep), Ropp_plus_distr, Ropp_mult_distr_l_reverse, <- sum_scaled.
  f_equal; f_equal; apply sum_ext; intros k I.
  - rewrite less_the_leader. unfold posterior, Rminus. fold whole. rewrite exp_plus, exp_Ropp.
    pose proof (exp_pos (scores leader)). field. lra.
  - f_equal. apply filter_In, proj2, negb_true_iff in I.
    destruct (equal (costs k j) (costs k (hd O answers))) eqn:E.
    + apply andb_true_iff in E. rewrite !at_most_true in E. lra.
    + enough (keep k = true) by congruence. apply existsb_exists. exists j. rewrite E. auto.
Qed.

Theorem least_cost : Rules.least_cost.
Proof.
  intros K scores costs answers c P C leader. unfold Code.cheapest, is_cheapest, is_highest.
  destruct (savings K scores costs answers (leader O) P) as [scale [shift [Positive E]]].
  set (matters := filter _ (classes K)) in *.
  set (saving := fun j => - sum matters (fun k =>
    costs k j * exp (if (k =? leader O)%nat then INR 0 else scores k - scores (leader O)))).
  assert (Order : forall i, In i answers ->
    (- expected_cost K scores costs i <= - expected_cost K scores costs c <-> saving i <= saving c)).
  { intros i I. rewrite !E by auto. fold (saving i) (saving c). split; nra. }
  destruct matters eqn:M. { split; auto. intros _ i I. apply Order; auto. unfold saving. simpl. lra. }
  split; [intros slack S |]; rewrite at_most_true, (largest_le _ _ c _ C);
    intros H i I; specialize (H i I); revert H; rewrite (Order i I), !(less_the_leader saving);
    slacks; lra.
Qed.

Section Nearest.
  Variables (rows : list nat) (distance : nat -> R) (copies chosen : nat -> nat) (k : nat).
  Hypothesis K : (0 < k <= total rows copies)%nat.
  Let kth := kth_smallest rows distance copies k.

  Lemma right_list_has i : is_right_list rows distance copies k chosen -> In i rows ->
    (distance i < kth -> chosen i = copies i) /\ (kth < distance i -> chosen i = O).
  Proof.
    intros [T [Fits Right]] I. pose proof (Fits i I). split; intros D.
    - destruct (Nat.eq_dec (chosen i) (copies i)); auto. enough (kth <= distance i) by lra.
      apply kth_le; auto. rewrite <- T. apply total_le. intros j J. destruct (at_mostP (distance j) (distance i)); auto.
      destruct (Nat.eq_dec (chosen j) 0). lia. enough (distance j <= distance i) by lra. apply Right; auto; lia.
    - destruct (Nat.eq_dec (chosen i) 0); auto.
      assert (k <= how_many rows distance copies kth)%nat by (apply kth_le; auto; apply Rle_refl).
      enough (how_many rows distance copies kth < total rows chosen)%nat by lia. apply (total_lt _ _ _ i I).
      + destruct (at_mostP (distance i) kth). lra. lia.
      + intros j J. destruct (at_mostP (distance j) kth); [| lia]. destruct (le_lt_dec (copies j) (chosen j)); auto.
        enough (distance i <= distance j) by lra. apply Right; auto; lia.
  Qed.
End Nearest.

Theorem k_nearest : Rules.k_nearest.
Proof.
  intros rows distance copies k chosen K. unfold fits_marks, Code.is_nearer, Code.is_tied. split.
  - intros lower upper B Right. split. apply Right. intros i I.
    destruct (right_list_has rows distance copies chosen k K i Right I) as [Near Far].
    pose proof (kth_rises rows lower distance copies k K (fun i I => proj1 (B i I))).
    pose proof (kth_rises rows distance upper copies k K (fun i I => proj2 (B i I))). specialize (B i I).
    change (fun i => lower i) with lower. change (fun i => upper i) with upper. change (fun i => copies i) with copies.
    repeat (case at_mostP; intro; simpl); try (apply Right, I); try (apply Near; lra); apply Far; lra.
  - intros [T F]. split; [auto | split].
    + intros i I. generalize (F i I). repeat (case at_mostP; intro; simpl); lia.
    + intros i j I J. generalize (F i I) (F j J). repeat (case at_mostP; intro; simpl); intros; try lia; lra.
Qed.

Section Votes.
  Variables (K : nat) (inside : nat -> R) (weight shift : R) (tied : nat -> nat) (vacancies c : nat).
  Variables (votes : nat -> R) (levels : nat * nat -> R) (best : R).
  Hypotheses (W : 0 <= weight) (C : In c (classes K)) (V : (vacancies <= total (classes K) tied)%nat).
  Let usable i := Nat.min (tied i) vacancies.
  Let level i (picks : nat) := inside i + weight * INR picks.
  Let reaches := largest (classes K) votes <= best /\
    ((0 < vacancies)%nat -> kth_smallest (repeated (classes K) usable) levels (fun _ => 1%nat) vacancies <= best).

  Lemma level_le i m n : (m <= n)%nat -> level i m <= level i n.
  Proof. intros H. apply le_INR in H. unfold level. nra. Qed.

  Lemma level_0 i : level i 0 = inside i.
  Proof. unfold level. simpl. ring. Qed.

  Lemma seats_below : (0 < vacancies)%nat ->
    (kth_smallest (repeated (classes K) usable) levels (fun _ => 1%nat) vacancies <= best <->
     (vacancies <= total (classes K) (fun i => count (fun j => at_most (levels (i, j)) best) (usable i)))%nat).
  Proof.
    intros P. rewrite kth_le. { unfold how_many. rewrite total_repeated. easy. }
    split; auto. rewrite total_repeated. apply Nat.le_trans with (total (classes K) usable).
    - pose proof (total_capped (classes K) tied vacancies). fold usable in H. lia.
    - apply total_le. intros i _. apply (count_ge (fun _ => true)); auto.
  Qed.

  Lemma winners_reach : (forall i, votes i <= inside i - shift) -> (forall i j, levels (i, j) <= level i (S j) - shift) ->
    level c (usable c) - shift <= best -> can_win K inside weight tied vacancies c -> reaches.
  Proof.
    intros Votes Levels Best [picks [T [Fits Wins]]].
    assert (U : forall i, In i (classes K) -> (picks i <= usable i)%nat).
    { intros i I. pose proof (total_part _ picks i I). specialize (Fits i I). unfold usable. lia. }
    assert (Below : forall i n, In i (classes K) -> (n <= picks i)%nat -> level i n - shift <= best).
    { intros i n I N. pose proof (level_le i _ _ N). pose proof (level_le c _ _ (U c C)).
      specialize (Wins i I). unfold level in *. lra. }
    split.
    - apply (largest_le _ _ c _ C). intros i I. generalize (Votes i) (Below i O I (Nat.le_0_l _)). rewrite level_0. lra.
    - intros P. apply seats_below; auto. rewrite <- T at 1. apply total_le. intros i I. apply count_ge; auto.
      intros j J. apply at_most_true. generalize (Levels i j) (Below i (S j) I J). lra.
  Qed.

  Lemma reaching_wins : (forall i, inside i - shift <= votes i) -> (forall i j, level i (S j) - shift <= levels (i, j)) ->
    best <= level c (usable c) - shift -> reaches -> can_win K inside weight tied vacancies c.
  Proof.
    intros Votes Levels Best [Leads Seats].
    set (room i := count (fun j => at_most (level i (S j)) (level c (usable c))) (usable i)).
    destruct (fill (classes K) (fun i => if (i =? c)%nat then usable c else O) room (seq_NoDup _ _)) with (v := vacancies)
      as [picks [T Between]].
    - intros i. destruct (Nat.eqb_spec i c); [subst | lia]. apply count_ge; auto.
      intros j J. apply at_most_true, level_le, J.
    - split. { eapply Nat.le_trans. apply total_one, seq_NoDup. apply Nat.le_min_r. }
      destruct (Nat.eq_dec vacancies 0). lia. eapply Nat.le_trans. apply seats_below, Seats; lia.
      apply total_le. intros i _. apply total_le. intros j _. specialize (Levels i j).
      repeat (case at_mostP; intro); try lia. lra.
    - assert (R : forall i, (room i <= usable i)%nat) by (intros; apply count_le).
      exists picks. split; [auto | split]. { intros i _. generalize (Between i) (R i). unfold usable. lia. }
      intros i I. change (level i (picks i) <= level c (picks c)).
      apply Rle_trans with (level c (usable c)).
      2: { apply level_le. generalize (Between c). rewrite Nat.eqb_refl. lia. }
      destruct (Nat.eq_dec (picks i) 0) as [-> | N].
      + rewrite level_0. generalize (Votes i) (largest_ge _ votes i I). lra.
      + destruct (count_last (fun j => at_most (level i (S j)) (level c (usable c))) (usable i) (picks i)) as [j [J H]].
        { split. lia. apply Between. }
        apply at_most_true in H. pose proof (level_le i _ _ J). lra.
  Qed.
End Votes.

Lemma contested_marks x y z v : at_most x y && (at_most z y || (v =? 0)%nat) = true <-> x <= y /\ ((0 < v)%nat -> z <= y).
Proof.
  rewrite andb_true_iff, orb_true_iff, !at_most_true, Nat.eqb_eq. destruct v; [| pose proof (Nat.lt_0_succ v)]; intuition (auto; lia).
Qed.

Ltac compare := intros; cbv beta; cbn [fst snd]; rewrite ?Nat.min_0_r, ?plus_INR, ?S_INR; slacks; cbn [INR]; lra.

(* With no vacancies the seats do not matter, so these exact ones may stand for them. *)
Definition exact_levels (inside : nat -> R) weight shift (seat : nat * nat) :=
  inside (fst seat) + weight * INR (S (snd seat)) - shift.

(* `taken_off` gives what the code takes off all the votes. *)
Ltac decide_votes rule taken_off :=
  intros contested K inside weight tied vacancies c Allowed C V Contested leader;
  assert (W : 0 <= weight) by lra; try subst weight; unfold rule;
  let shift := constr:(taken_off inside leader) in
  destruct contested; [| assert (vacancies = O) by (destruct vacancies; auto; discriminate Contested; lia); subst];
  (split; [intros slack Slack Wins |]);
  [ apply contested_marks; eapply (winners_reach _ _ _ shift); try eassumption; compare
  | intros Marked; apply contested_marks in Marked; eapply (reaching_wins _ _ _ shift); try eassumption; compare
  | apply at_most_true; eapply proj1, (winners_reach _ inside _ shift _ _ _ _ (exact_levels inside _ shift));
    try eassumption; unfold exact_levels; try (intros; apply Rle_refl); compare
  | intros Marked; apply at_most_true in Marked;
    eapply (reaching_wins _ inside _ shift _ _ _ _ (exact_levels inside _ shift));
    try (split; [exact Marked | lia]); try eassumption; unfold exact_levels; try (intros; apply Rle_refl); compare ].

Theorem votes : Rules.votes.
Proof.
  split; [| split].
  - decide_votes Code.can_win_on_counts (fun (_ : nat -> R) (_ : nat -> nat) => 0).
  - decide_votes Code.can_win_on_balls (fun (inside : nat -> R) (leader : nat -> nat) => inside (leader O)).
  - decide_votes Code.can_win_on_fractions (fun (_ : nat -> R) (_ : nat -> nat) => 0).
Qed.

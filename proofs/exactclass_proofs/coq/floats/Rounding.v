(* What the proofs of the bounds assume of floats, proved from Flocq's model of IEEE 754. It has no overflow. *)
From Flocq Require Import Core Relative Plus_error Pff2Flocq.
Require Import Arrays.
Require Code.

Section AnyFormat.
  (* A float has `digits` bits, and the least one is 2^least. *)
  Variables least digits : Z.
  Context {has_digits : Prec_gt_0 digits}.
  Definition is_float := generic_format radix2 (FLT_exp least digits).
  Definition fl := round radix2 (FLT_exp least digits) ZnearestE.
  Definition u := / 2 * bpow radix2 (- digits + 1).
  Definition η := / 2 * bpow radix2 least.
  Definition least_normal := bpow radix2 (least + digits - 1).

  Lemma u_positive : 0 < u.
  Proof. unfold u. pose proof (bpow_gt_0 radix2 (- digits + 1)). lra. Qed.

  Lemma η_positive : 0 < η.
  Proof. unfold η. pose proof (bpow_gt_0 radix2 least). lra. Qed.

  Theorem normal_error x : least_normal <= Rabs x ->
    Rabs (fl x - x) <= u * Rabs x /\ Rabs (fl x - x) <= u * Rabs (fl x).
  Proof. split; [apply relative_error_N_FLT | apply relative_error_N_FLT_round]; auto. Qed.

  Lemma small_error x : Rabs x < least_normal -> Rabs (fl x - x) <= η.
  Proof.
    intros H. unfold η. rewrite <- (ulp_FLT_small radix2 least digits x). apply error_le_half_ulp, FLT_exp_valid, has_digits.
    eapply Rlt_le_trans. exact H. apply bpow_le. lia.
  Qed.

  Theorem rounding_error x : Rabs (fl x - x) <= u * Rabs x + η /\ Rabs (fl x - x) <= u * Rabs (fl x) + η.
  Proof.
    pose proof u_positive. pose proof η_positive. pose proof (Rabs_pos x). pose proof (Rabs_pos (fl x)).
    destruct (Rle_or_lt least_normal (Rabs x)) as [N | N]; [apply normal_error in N | apply small_error in N]; split; nra.
  Qed.

  Theorem subnormal_sum x y : is_float x -> is_float y -> Rabs (x + y) <= least_normal -> fl (x + y) = x + y.
  Proof.
    intros X Y H. apply round_generic. apply valid_rnd_N. apply FLT_format_plus_small; auto.
    eapply Rle_trans. exact H. apply bpow_le. lia.
  Qed.

  Theorem sum_error x y : is_float x -> is_float y ->
    Rabs (fl (x + y) - (x + y)) <= u * Rabs (x + y) /\ Rabs (fl (x + y) - (x + y)) <= u * Rabs (fl (x + y)).
  Proof.
    intros X Y. destruct (Rle_or_lt least_normal (Rabs (x + y))) as [N | N]. apply normal_error, N.
    rewrite subnormal_sum, Rminus_diag_eq, Rabs_R0 by (auto; lra).
    pose proof u_positive. pose proof (Rabs_pos (x + y)). split; nra.
  Qed.

  Theorem scaling_error x e : is_float x -> Rabs (fl (x * bpow radix2 e) - x * bpow radix2 e) <= η.
  Proof.
    intros X. destruct (Rle_or_lt least_normal (Rabs (x * bpow radix2 e))) as [N | N]; [| apply small_error, N].
    unfold fl. rewrite round_generic, Rminus_diag_eq, Rabs_R0; auto. apply Rlt_le, η_positive. apply valid_rnd_N.
    apply generic_format_FLT_FLX; auto. apply generic_format_FLX_FLT, FLX_format_generic in X; auto.
    destruct X as [[m d] E B]. apply generic_format_FLX. exists (Float radix2 m (d + e)); auto.
    rewrite E. unfold F2R. simpl. rewrite bpow_plus. ring.
  Qed.

  (* `computed n m exact sizes value`: a way to add up some terms gives this value. No term meets more than n roundings,
     and m roundings may underflow. In a dot product those are of a product or a fused multiply-add, so one for each term. *)
  Inductive computed : nat -> nat -> R -> R -> R -> Prop :=
  | a_term t : computed 0 0 t (Rabs t) t
  | with_room n m e s v : computed n m e s v -> computed (S n) m e s v
  | added n m m' e e' s s' v v' : computed n m e s v -> computed n m' e' s' v' ->
      computed n (m + m') (e + e') (s + s') (v + v')
  | rounded n m e s v : computed n m e s v -> computed (S n) (S m) e s (fl v)
  | sum_rounded n m e s x y : is_float x -> is_float y -> computed n m e s (x + y) -> computed (S n) m e s (fl (x + y)).

  Lemma growth n m e s v : computed n m e s v ->
    Rabs e <= s /\ Rabs (v - e) + s <= (1 + u) ^ n * (s + INR m * η).
  Proof.
    pose proof u_positive as U. pose proof η_positive as H.
    assert (P : forall n, 1 <= (1 + u) ^ n) by (intros; apply pow_R1_Rle; lra).
    assert (Step : forall e s v w lost bound, Rabs e <= s -> Rabs (v - e) + s <= bound ->
      Rabs (w - v) <= u * Rabs v + lost -> Rabs (w - e) + s <= (1 + u) * bound + lost).
    { intros e0 s0 v0 w lost bound A B C. assert (Rabs v0 <= bound) by (revert A B; split_Rabs; lra).
      assert (Rabs (w - e0) <= Rabs (w - v0) + Rabs (v0 - e0)) by (split_Rabs; lra). nra. }
    induction 1; try destruct IHcomputed as [A B].
    - simpl. rewrite Rminus_diag_eq, Rabs_R0; lra.
    - split; auto. simpl. pose proof (Rabs_pos (v - e)). pose proof (Rabs_pos e). nra.
    - rewrite plus_INR. revert IHcomputed1 IHcomputed2. generalize ((1 + u) ^ n). intros. split_Rabs; lra.
    - split; auto. eapply Rle_trans. apply (Step _ _ _ (fl v) η _ A B), rounding_error.
      rewrite S_INR. specialize (P (S n)). simpl in *. nra.
    - split; auto. eapply Rle_trans. apply (Step _ _ _ (fl (x + y)) 0 _ A B). rewrite Rplus_0_r. apply sum_error; auto. simpl. lra.
  Qed.

  Theorem any_order n m exact sizes value : computed n m exact sizes value -> INR n * u <= / 2 ->
    Rabs (value - exact) <= INR n * u / (1 - INR n * u) * sizes + 2 * INR m * η.
  Proof.
    intros C N. destruct (growth _ _ _ _ _ C) as [A B]. pose proof u_positive as U.
    assert (P : forall n, (1 + u) ^ n * (1 - INR n * u) <= 1).
    { induction n0. simpl; lra. rewrite S_INR. simpl. assert (1 <= (1 + u) ^ n0) by (apply pow_R1_Rle; lra).
      pose proof (pos_INR n0). assert (0 <= (1 + u) ^ n0 * ((INR n0 + 1) * (u * u))) by (do 2 (apply Rmult_le_pos; try nra)). lra. }
    specialize (P n). assert (0 <= INR m * η) by (apply Rmult_le_pos; [apply pos_INR | apply Rlt_le, η_positive]).
    set (γ := INR n * u / (1 - INR n * u)). assert (G : (1 + γ) * (1 - INR n * u) = 1) by (unfold γ; field; lra).
    assert ((1 + u) ^ n <= 1 + γ) by nra. assert ((1 + u) ^ n <= 2) by nra. pose proof (Rabs_pos exact). nra.
  Qed.
End AnyFormat.

(* The shipped `two_sum` and `two_product`, in float64. *)
Notation fl64 := (fl (-1074) 53).
Notation is_float64 := (is_float (-1074) 53).

Theorem two_sum_is_exact a b : is_float64 a -> is_float64 b ->
  fst (Code.two_sum fl64 a b) = fl64 (a + b) /\ fst (Code.two_sum fl64 a b) + snd (Code.two_sum fl64 a b) = a + b.
Proof.
  intros A B. split; auto. apply TwoSum_correct; auto; try lia.
  intros x. rewrite Z.even_opp, Z.even_add. destruct (Z.even x); auto.
Qed.

Theorem two_product_is_close a b : is_float64 a -> is_float64 b ->
  Rabs (a * b - (fst (Code.two_product fl64 a b) + snd (Code.two_product fl64 a b))) <= 7 * η (-1074) /\
  Code.two_square fl64 a = Code.two_product fl64 a a.
Proof.
  intros A B. split; auto.
  destruct (Dekker radix2 (-1074) 53 (fun x => negb (Z.even x)) ltac:(lia) ltac:(lia) a b A B) as [_ H]; auto.
  replace (bpow radix2 (53 - Z.div2 53) + 1) with 134217729 in H by (simpl; lra).
  assert (High : forall p x, fl64 (p - fl64 (p - x)) = fl64 (fl64 (x - p) + p)).
  { intros. f_equal. replace (x - p) with (- (p - x)) by ring. unfold fl. rewrite round_NE_opp. ring. }
  unfold Code.two_product. cbn [fst snd]. rewrite !High.
  replace (7 * η (-1074)) with (7 / 2 * bpow radix2 (-1074)) by (unfold η; field).
  match goal with |- context [?x - fl64 (a * b)] => replace (x - fl64 (a * b)) with (- fl64 (a * b) + x) by ring end.
  exact H.
Qed.

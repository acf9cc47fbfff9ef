(* What the proofs of the bounds assume of the series of exp and log. *)
Require Import Arrays Norms.

Definition exp_series r m := sum_f_R0 (fun k => / INR (fact k) * r ^ k) m.

Theorem exp_remainder r m : Rabs r <= 1 -> Rabs (exp r - exp_series r m) <= 2 * (/ INR (fact (S m)) * Rabs r ^ S m).
Proof.
  intros Small. set (size k := / INR (fact k) * Rabs r ^ k). fold (size (S m)).
  assert (Inverse : forall k, 0 < / INR (fact k)) by (intros; apply Rinv_0_lt_compat, INR_fact_lt_0).
  assert (Size : forall k, Rabs (/ INR (fact k) * r ^ k) = size k).
  { intros. unfold size. rewrite Rabs_mult, RPow_abs, Rabs_pos_eq; auto using Rlt_le. }
  assert (Positive : forall k, 0 <= size k) by (intros; rewrite <- Size; apply Rabs_pos).
  assert (Halves : forall k, 2 * size (S (S k)) <= size (S k)).
  { intros k. assert (size (S (S k)) * INR (S (S k)) = size (S k) * Rabs r).
    { unfold size. rewrite (fact_simpl (S k)), mult_INR, <- (tech_pow_Rmult _ (S k)). field.
      split; [apply INR_fact_neq_0 | apply not_0_INR; lia]. }
    rewrite !S_INR in H. generalize (pos_INR k) (Positive (S k)) (Positive (S (S k))). nra. }
  assert (Tail : forall n, Rabs (exp_series r (n + m) - exp_series r m) <= 2 * size (S m) - 2 * size (S (n + m))).
  { induction n. { simpl. rewrite Rminus_diag_eq, Rabs_R0; lra. }
    unfold exp_series in *. rewrite Nat.add_succ_l, tech5. generalize (Halves (n + m)%nat) (Size (S (n + m))).
    split_Rabs; lra. }
  apply le_epsilon. intros ε Ε. unfold exp. destruct (exist_exp r) as [limit Tends]. simpl proj1_sig.
  destruct (Tends ε Ε) as [n Near]. generalize (Near (n + m)%nat ltac:(lia)) (Tail n) (Positive (S (n + m))).
  unfold R_dist, exp_series. split_Rabs; lra.
Qed.

Theorem log_remainder t : Rabs t <= / 2 -> Rabs (ln (1 + t) - t) <= t * t.
Proof.
  intros Small. assert (T : - / 2 <= t <= / 2) by (split_Rabs; lra). assert (P : 0 < 1 + t) by lra.
  pose proof (log_le _ P). enough (t - t * t <= ln (1 + t)) by (split_Rabs; nra).
  destruct (Rle_or_lt 0 t).
  - pose proof (log_ge _ P). assert (/ (1 + t) * (1 + t) = 1) by (field; lra).
    assert (0 <= t * t * t) by (repeat apply Rmult_le_pos; auto). nra.
  - set (y := t * t - t). assert (Y : 0 <= y <= 1) by (unfold y; nra).
    assert (Exp : 1 + y + y * y / 2 <= exp y).
    { generalize (exp_remainder y 3). rewrite (Rabs_pos_eq y) by lra. intros R. specialize (R (proj2 Y)).
      unfold exp_series in R. rewrite !INR_IZR_INZ in R. cbn [sum_f_R0] in R. rewrite !INR_IZR_INZ in R. simpl in R.
      assert (0 <= y * y * y * (1 - y)) by (repeat apply Rmult_le_pos; lra).
      assert (0 <= y * y * y) by (repeat apply Rmult_le_pos; lra). split_Rabs; lra. }
    assert (1 <= (1 + t) * (1 + y + y * y / 2)).
    { assert (0 <= t * t * ((1 + t) * (1 - t) * (1 - t) + 2 * t)) by (apply Rmult_le_pos; nra). unfold y. lra. }
    assert (Product : 1 <= (1 + t) * exp y) by nra.
    pose proof (log_ge ((1 + t) * exp y) ltac:(lra)) as L. rewrite ln_mult, ln_exp in L by auto using exp_pos.
    apply Rinv_le_contravar in Product; [| lra]. rewrite Rinv_1 in Product. unfold y in L at 2. lra.
Qed.

(* What the proofs of the bounds assume of lengths, and of a matrix I + E that is near the identity. *)
Require Import Arrays Counting.

Definition dot (places : list nat) x y := sum places (fun i => x i * y i).
Definition norm places x := sqrt (dot places x x).
Definition sizes (places : list nat) x := sum places (fun i => Rabs (x i)).

Section Sums.
  Implicit Types (l : list nat) (f g x y : nat -> R).

  Lemma sum_le l f g : (forall i, In i l -> f i <= g i) -> sum l f <= sum l g.
  Proof. induction l; simpl; intros H. lra. apply Rplus_le_compat; auto. Qed.

  Lemma sum_positive l f : (forall i, 0 <= f i) -> 0 <= sum l f.
  Proof. intros H. induction l; simpl; [| specialize (H a)]; lra. Qed.

  Lemma sum_plus l f g : sum l (fun i => f i + g i) = sum l f + sum l g.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_size l f : Rabs (sum l f) <= sizes l f.
  Proof. unfold sizes. induction l; simpl; split_Rabs; lra. Qed.

  Lemma sum_swap l l' (a : nat -> nat -> R) : sum l (fun i => sum l' (a i)) = sum l' (fun j => sum l (fun i => a i j)).
  Proof. induction l; simpl. induction l'; simpl; lra. rewrite sum_plus, IHl. auto. Qed.

  Lemma squares_positive l x : 0 <= dot l x x.
  Proof. apply sum_positive. intros; nra. Qed.

  Lemma norm_squared l x : 0 <= norm l x /\ norm l x * norm l x = dot l x x.
  Proof. split. apply sqrt_pos. apply sqrt_sqrt, squares_positive. Qed.

  Lemma weighted_squares l w x y : (forall i, 0 <= w i) ->
    sum l (fun i => w i * (x i * y i)) ^ 2 <= sum l (fun i => w i * (x i * x i)) * sum l (fun i => w i * (y i * y i)).
  Proof.
    intros W. assert (H : forall l a b, 2 * a * b * sum l (fun i => w i * (x i * y i)) <=
      a * a * sum l (fun i => w i * (x i * x i)) + b * b * sum l (fun i => w i * (y i * y i))).
    { intros l' a b. induction l' as [| i]; simpl. lra. pose proof (W i). pose proof (pow2_ge_0 (a * x i - b * y i)). nra. }
    induction l as [| i]; cbn [sum fold_right]. lra. specialize (H l (y i) (x i)). pose proof (W i). unfold sum in *. nra.
  Qed.

  Lemma dot_squared l x y : dot l x y ^ 2 <= dot l x x * dot l y y.
  Proof.
    unfold dot. rewrite !(sum_ext l (fun i => _ i * _ i) _ (fun i _ => eq_sym (Rmult_1_l _))).
    apply (weighted_squares l (fun _ => 1)). intros; lra.
  Qed.

  Lemma dot_le l x y : Rabs (dot l x y) <= norm l x * norm l y.
  Proof.
    unfold norm. rewrite <- sqrt_mult, <- sqrt_Rsqr_abs by apply squares_positive.
    apply sqrt_le_1_alt. rewrite Rsqr_pow2. apply dot_squared.
  Qed.

  Lemma norm_of_sizes l x : norm l (fun i => Rabs (x i)) = norm l x.
  Proof. unfold norm. f_equal. apply sum_ext. intros. split_Rabs; ring. Qed.

  Theorem cauchy_schwarz l x y : sum l (fun i => Rabs (x i) * Rabs (y i)) <= norm l x * norm l y.
  Proof. rewrite <- (norm_of_sizes l x), <- (norm_of_sizes l y). eapply Rle_trans; [apply Rle_abs | apply dot_le]. Qed.

  Lemma norm_le l x b : 0 <= b -> dot l x x <= b * b -> norm l x <= b.
  Proof. intros B H. destruct (norm_squared l x). nra. Qed.

  Theorem triangle l x y : norm l (fun i => x i + y i) <= norm l x + norm l y.
  Proof.
    destruct (norm_squared l x), (norm_squared l y). apply norm_le. lra.
    replace (dot l (fun i => x i + y i) _) with (dot l x x + 2 * dot l x y + dot l y y).
    - pose proof (dot_le l x y). pose proof (Rle_abs (dot l x y)). lra.
    - clear. unfold dot. induction l; simpl; lra.
  Qed.

  Theorem matrix_times_vector rows l (A : nat -> nat -> R) x :
    norm rows (fun i => dot l (A i) x) <= sqrt (sum rows (fun i => dot l (A i) (A i))) * norm l x.
  Proof.
    unfold norm. rewrite <- sqrt_mult by (try apply squares_positive; apply sum_positive; intros; apply squares_positive).
    apply sqrt_le_1_alt. rewrite <- sum_scaled. apply sum_le. intros i _. pose proof (dot_squared l (A i) x). lra.
  Qed.

  Theorem norms_in_order l x :
    (forall i, In i l -> Rabs (x i) <= norm l x) /\ norm l x <= sizes l x <= sqrt (INR (length l)) * norm l x.
  Proof.
    assert (P : forall l, 0 <= sizes l x) by (intros; apply sum_positive; intros; apply Rabs_pos). split; [| split].
    - intros i I. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt. unfold Rsqr.
      induction l. easy. pose proof (squares_positive l x). unfold dot in *. simpl.
      destruct I as [-> | I]; [| apply IHl in I]; nra.
    - apply norm_le; auto. induction l; [| specialize (P l)]; unfold dot, sizes in *; simpl; try split_Rabs; nra.
    - replace (INR (length l)) with (dot l (fun _ => 1) (fun _ => 1)).
      + eapply Rle_trans; [| apply cauchy_schwarz]. apply sum_le. intros. rewrite Rabs_R1. lra.
      + clear. unfold dot. induction l. auto. cbn [length]. rewrite S_INR. simpl. lra.
  Qed.
End Sums.

Section NearIdentity.
  Variables (l : list nat) (E : nat -> nat -> R) (ε : R) (z ζ : nat -> R).
  Hypothesis small : 0 <= ε < 1.
  Hypothesis row_sums : forall i, In i l -> sizes l (E i) <= ε.
  Hypothesis solves : forall i, In i l -> ζ i + dot l (E i) ζ = z i.

  Lemma share a b : a <= ε * (b + a) -> a <= ε / (1 - ε) * b.
  Proof. intros H. apply Rmult_le_reg_l with (1 - ε). lra. replace (_ * (_ * b)) with (ε * b) by (field; lra). lra. Qed.

  Theorem solve_near_identity most : (forall i, In i l -> Rabs (z i) <= most) ->
    forall i, In i l -> Rabs (ζ i - z i) <= ε / (1 - ε) * most.
  Proof.
    intros Z i I. eapply Rle_trans. apply (largest_ge l (fun i => Rabs (ζ i - z i)) i I).
    set (gap := largest _ _). assert (G : forall j, In j l -> Rabs (ζ j) <= most + gap).
    { intros j J. generalize (Z j J) (largest_ge l (fun i => Rabs (ζ i - z i)) j J). fold gap. split_Rabs; lra. }
    apply share. apply (largest_le _ _ i _ I). intros j J.
    replace (ζ j - z j) with (- dot l (E j) ζ) by (rewrite <- solves; auto; ring). rewrite Rabs_Ropp.
    apply Rle_trans with (sizes l (E j) * (most + gap)).
    - eapply Rle_trans. apply sum_size. unfold sizes. rewrite <- sum_scaled. apply sum_le. intros k K.
      rewrite Rabs_mult. apply Rmult_le_compat_l; auto using Rabs_pos.
    - apply Rmult_le_compat_r; auto. generalize (G i I) (Rabs_pos (ζ i)). lra.
  Qed.

  Hypothesis symmetric : forall i j, E i j = E j i.

  Lemma shortens : norm l (fun i => dot l (E i) ζ) <= ε * norm l ζ.
  Proof.
    destruct (norm_squared l ζ) as [N Square]. apply norm_le. nra.
    apply Rle_trans with (sum l (fun i => sum l (fun j => Rabs (E i j) * (ζ j * ζ j))) * ε).
    - rewrite <- sum_scaled. apply sum_le. intros i I.
      pose proof (weighted_squares l (fun j => Rabs (E i j)) (fun j => Rabs (ζ j)) (fun _ => 1) (fun _ => Rabs_pos _)) as H.
      rewrite (sum_ext l (fun j => _ * (_ * 1)) (fun j => Rabs (E i j * ζ j))) in H by (intros; rewrite Rabs_mult; ring).
      rewrite (sum_ext l (fun j => _ * (1 * 1)) (fun j => Rabs (E i j))) in H by (intros; ring).
      rewrite (sum_ext l (fun j => _ * (Rabs _ * _)) (fun j => Rabs (E i j) * (ζ j * ζ j))) in H
        by (intros; f_equal; split_Rabs; ring).
      assert (0 <= sum l (fun j => Rabs (E i j) * (ζ j * ζ j))).
      { apply sum_positive. intros j. pose proof (Rabs_pos (E i j)). pose proof (pow2_ge_0 (ζ j)). nra. }
      generalize (sum_size l (fun j => E i j * ζ j)) (row_sums i I). unfold sizes, dot. split_Rabs; nra.
    - enough (sum l (fun i => sum l (fun j => Rabs (E i j) * (ζ j * ζ j))) <= dot l ζ ζ * ε) by nra.
      rewrite sum_swap. unfold dot. rewrite <- sum_scaled. apply sum_le. intros j J.
      rewrite sum_scaled, (sum_ext l _ (fun i => Rabs (E j i))) by (intros; rewrite symmetric; auto).
      generalize (row_sums j J) (pow2_ge_0 (ζ j)). unfold sizes. nra.
  Qed.

  Theorem form_near_identity : Rabs (dot l z ζ - dot l z z) <= ε / (1 - ε) * dot l z z.
  Proof.
    set (d := fun i => - dot l (E i) ζ).
    assert (D : norm l d <= ε * norm l ζ).
    { eapply Rle_trans; [| apply shortens]. apply sqrt_le_1_alt, sum_le. intros. unfold d. lra. }
    assert (T : norm l ζ <= norm l z + norm l d).
    { eapply Rle_trans; [| apply triangle]. apply sqrt_le_1_alt, sum_le. intros. unfold d. rewrite <- solves by auto. lra. }
    assert (norm l d <= ε / (1 - ε) * norm l z) by (apply share; nra).
    replace (dot l z ζ) with (dot l z z + dot l z d).
    - destruct (norm_squared l z) as [N <-]. replace (_ + _ - _) with (dot l z d) by ring. pose proof (dot_le l z d). nra.
    - unfold dot. rewrite <- sum_plus. apply sum_ext. intros. unfold d. rewrite <- solves by auto. ring.
  Qed.
End NearIdentity.

(* The determinant of I + E, as the product of the pivots of Gaussian elimination. *)
Fixpoint determinant (l : list nat) (E : nat -> nat -> R) :=
  match l with
  | nil => 1
  | a :: rest => (1 + E a a) * determinant rest (fun i j => E i j - E i a / (1 + E a a) * E a j)
  end.

Lemma log_le x : 0 < x -> ln x <= x - 1.
Proof. intros H. pose proof (exp_ineq1_le (ln x)). rewrite exp_ln in *; lra. Qed.

Lemma log_ge x : 0 < x -> 1 - / x <= ln x.
Proof. intros H. pose proof (log_le (/ x) (Rinv_0_lt_compat x H)). rewrite ln_Rinv in *; lra. Qed.

Theorem determinant_near_identity l E ε : ε < 1 -> (forall i, In i l -> sizes l (E i) <= ε) ->
  0 < determinant l E /\ Rabs (ln (determinant l E)) <= INR (length l) * (ε / (1 - ε)).
Proof.
  intros Small. revert E. induction l as [| a l IH]; intros E Rows. { simpl. rewrite ln_1, Rabs_R0. lra. }
  assert (Split : forall i, In i (a :: l) -> Rabs (E i a) + sizes l (E i) <= ε) by exact Rows.
  pose proof (Split a (or_introl eq_refl)) as First.
  assert (0 <= sizes l (E a)) by (apply sum_positive; intros; apply Rabs_pos).
  assert (Pivot : 1 - ε + sizes l (E a) <= 1 + E a a <= 1 + ε) by (split_Rabs; lra).
  cbn [determinant length]. set (pivot := 1 + E a a) in *. assert (P : 0 < pivot) by lra.
  (* Eliminating a column leaves the other rows' sums at most ε. *)
  destruct (IH (fun i j => E i j - E i a / pivot * E a j)) as [Positive Log].
  { intros i I. apply Rle_trans with (sizes l (E i) + sizes l (E a) * Rabs (E i a / pivot)).
    - unfold sizes. rewrite <- sum_scaled, <- sum_plus. apply sum_le. intros j _.
      rewrite <- Rabs_mult, (Rmult_comm (E a j)). split_Rabs; lra.
    - assert (Rabs (E i a) = Rabs (E i a / pivot) * pivot).
      { rewrite <- (Rabs_pos_eq pivot) at 2 by lra. rewrite <- Rabs_mult. f_equal. field. lra. }
      generalize (Split i (or_intror I)) (Rabs_pos (E i a / pivot)). nra. }
  split. nra. rewrite ln_mult, S_INR by auto.
  enough (Rabs (ln pivot) <= ε / (1 - ε)) by (split_Rabs; lra).
  assert (/ pivot <= / (1 - ε)) by (apply Rinv_le_contravar; lra).
  assert (Share : ε / (1 - ε) = / (1 - ε) - 1) by (field; lra).
  assert (/ (1 - ε) * (1 - ε) = 1) by (field; lra). assert (1 + ε <= / (1 - ε)) by nra.
  generalize (log_le pivot P) (log_ge pivot P). split_Rabs; lra.
Qed.

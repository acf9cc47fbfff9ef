(* Facts about the functions in `Arrays.v`. *)
Require Import Arrays.

Lemma at_most_true x y : at_most x y = true <-> x <= y.
Proof. unfold at_most. destruct (Rle_dec x y); intuition discriminate. Qed.

Lemma at_mostP x y : BoolSpec (x <= y) (y < x) (at_most x y).
Proof. unfold at_most. destruct (Rle_dec x y); constructor; lra. Qed.

Section Counting.
  Context {Place : Type}.
  Implicit Types (l : list Place) (f g : Place -> R) (m n : Place -> nat).

  Lemma total_le l m n : (forall i, In i l -> m i <= n i)%nat -> (total l m <= total l n)%nat.
  Proof. induction l; simpl; intros H. lia. apply Nat.add_le_mono; auto. Qed.

  Lemma total_ext l m n : (forall i, In i l -> m i = n i) -> total l m = total l n.
  Proof. intros H. apply Nat.le_antisymm; apply total_le; intros; rewrite H; auto. Qed.

  Lemma total_lt l m n c : In c l -> (m c < n c)%nat -> (forall i, In i l -> m i <= n i)%nat ->
    (total l m < total l n)%nat.
  Proof.
    induction l; simpl; intros C L H. easy. destruct C as [-> | C].
    - apply Nat.add_lt_le_mono; auto. apply total_le; auto.
    - apply Nat.add_le_lt_mono; auto.
  Qed.

  Lemma total_part l n c : In c l -> (n c <= total l n)%nat.
  Proof. induction l; simpl. easy. intros [-> | C]; [| apply IHl in C]; lia. Qed.

  Lemma total_positive l n : (0 < total l n)%nat -> exists i, In i l /\ (0 < n i)%nat.
  Proof.
    induction l; simpl; intros H. lia. destruct (Nat.eq_dec (n a) 0); [| exists a; split; auto; lia].
    destruct IHl as [i [A B]]; eauto. lia.
  Qed.

  Lemma total_app l l' n : total (l ++ l') n = (total l n + total l' n)%nat.
  Proof. induction l; simpl; lia. Qed.

  Lemma total_capped l n v : (Nat.min (total l n) v <= total l (fun i => Nat.min (n i) v))%nat.
  Proof. induction l; simpl; lia. Qed.

  Lemma largest_ge l f i : In i l -> f i <= largest l f.
  Proof.
    destruct l as [| first rest]. easy. unfold largest. generalize (first :: rest).
    induction l; simpl. easy. intros [-> | I]. apply Rmax_l. eapply Rle_trans; [| apply Rmax_r]; auto.
  Qed.

  Lemma largest_in l f c : In c l -> exists i, In i l /\ largest l f = f i.
  Proof.
    destruct l as [| first rest]. easy. intros _. unfold largest.
    assert (H : forall l, exists i, In i (first :: l) /\ fold_right (fun i => Rmax (f i)) (f first) l = f i).
    { induction l as [| a l [i [I E]]]; simpl in *. eauto. rewrite E. apply Rmax_case; [exists a | exists i]; tauto. }
    destruct (H (first :: rest)) as [i [I E]]. exists i. split; auto. simpl in *; tauto.
  Qed.

  Lemma largest_le l f c x : In c l -> (largest l f <= x <-> forall i, In i l -> f i <= x).
  Proof.
    intros C. split; intros H.
    - intros i I. pose proof (largest_ge l f i I). lra.
    - destruct (largest_in l f c C) as [i [I ->]]. auto.
  Qed.

  Lemma how_many_le l f g n x y : (forall i, In i l -> f i <= x -> g i <= y) ->
    (how_many l f n x <= how_many l g n y)%nat.
  Proof.
    intros H. apply total_le. intros i I. specialize (H i I).
    destruct (at_mostP (f i) x), (at_mostP (g i) y); try lia. lra.
  Qed.

  Lemma reached l f n k x : (0 < k <= how_many l f n x)%nat ->
    exists i, In i (filter (fun i => k <=? how_many l f n (f i))%nat l) /\ f i <= x.
  Proof.
    intros [K H]. destruct (total_positive l _ (Nat.lt_le_trans _ _ _ K H)) as [c [C P]].
    set (below := filter (fun i => at_most (f i) x) l).
    assert (B : forall i, In i below <-> In i l /\ f i <= x) by (intros; unfold below; rewrite filter_In, at_most_true; easy).
    destruct (largest_in below f c) as [i [I E]]. { apply B. destruct (at_mostP (f c) x); auto. lia. }
    apply B in I. exists i. split; [| tauto]. apply filter_In. split; [tauto |]. apply Nat.leb_le.
    eapply Nat.le_trans; [exact H |]. apply how_many_le. intros. rewrite <- E. apply largest_ge, B. auto.
  Qed.

  (* All that is used of the k-th smallest. *)
  Lemma kth_le l f n k x : (0 < k <= total l n)%nat -> (kth_smallest l f n k <= x <-> (k <= how_many l f n x)%nat).
  Proof.
    intros K. unfold kth_smallest. split; intros H.
    - destruct (reached l f n k (largest l f)) as [c [C _]].
      { unfold how_many. rewrite (total_ext _ _ n); auto. intros i I.
        rewrite (proj2 (at_most_true _ _)); auto using largest_ge. }
      destruct (largest_in _ (fun i => - f i) c C) as [i [I E]]. rewrite E in H.
      apply filter_In, proj2, Nat.leb_le in I. eapply Nat.le_trans; [exact I |]. apply how_many_le. intros; lra.
    - destruct (reached l f n k x) as [i [I L]]. lia. pose proof (largest_ge _ (fun i => - f i) i I). simpl in *. lra.
  Qed.

  Lemma kth_rises l f g n k : (0 < k <= total l n)%nat -> (forall i, In i l -> f i <= g i) ->
    kth_smallest l f n k <= kth_smallest l g n k.
  Proof.
    intros K H. apply kth_le; auto. eapply Nat.le_trans. apply (kth_le l g n k (kth_smallest l g n k) K), Rle_refl.
    apply how_many_le. intros i I. specialize (H i I). lra.
  Qed.

  Lemma total_repeated l m (n : Place * nat -> nat) :
    total (repeated l m) n = total l (fun i => total (seq 0 (m i)) (fun j => n (i, j))).
  Proof.
    unfold repeated. induction l; simpl; auto. rewrite <- IHl. generalize (seq 0 (m a)).
    induction l0; simpl; lia.
  Qed.

  Lemma sum_ext l f g : (forall i, In i l -> f i = g i) -> sum l f = sum l g.
  Proof. induction l; simpl; intros H; auto. rewrite H, IHl; auto. Qed.

  Lemma sum_scaled l f a : sum l (fun i => f i * a) = sum l f * a.
  Proof. induction l; simpl; [| rewrite IHl]; ring. Qed.

  Lemma sum_split l f keep : sum l f = sum (filter keep l) f + sum (filter (fun i => negb (keep i)) l) f.
  Proof. induction l; simpl. ring. destruct (keep a); simpl; lra. Qed.
End Counting.

Definition count (holds : nat -> bool) u := total (seq 0 u) (fun j => if holds j then 1 else 0)%nat.

Lemma count_S holds u : count holds (S u) = (count holds u + if holds u then 1 else 0)%nat.
Proof. unfold count. rewrite seq_S, total_app. simpl. lia. Qed.

Lemma count_le holds u : (count holds u <= u)%nat.
Proof. induction u. auto. rewrite count_S. destruct (holds u); lia. Qed.

Lemma count_ge holds u p : (p <= u)%nat -> (forall j, (j < p)%nat -> holds j = true) -> (p <= count holds u)%nat.
Proof.
  revert p. induction u; intros p P H. lia. rewrite count_S. destruct (Nat.eq_dec p (S u)) as [-> | N].
  - rewrite H; auto. assert (u <= count holds u)%nat by auto. lia.
  - assert (p <= count holds u)%nat by (apply IHu; auto; lia). lia.
Qed.

Lemma count_last holds u p : (0 < p <= count holds u)%nat -> exists j, (p <= S j)%nat /\ holds j = true.
Proof.
  induction u; intros P. unfold count in P; simpl in P; lia. rewrite count_S in P. pose proof (count_le holds u).
  destruct (holds u) eqn:E. exists u; split; auto; lia. apply IHu; lia.
Qed.

(* Any total between those of two arrays is that of an array between them. *)
Lemma fill (l : list nat) least most : NoDup l -> (forall i, least i <= most i)%nat ->
  forall v, (total l least <= v <= total l most)%nat ->
  exists picks, total l picks = v /\ forall i, (least i <= picks i <= most i)%nat.
Proof.
  intros N H. induction N as [| a l A N IH]; simpl; intros v V. { exists least. split; auto. lia. }
  pose proof (total_le l least most (fun i _ => H i)). pose proof (H a).
  destruct (IH (Nat.min (v - least a) (total l most))) as [p [T P]]. lia.
  exists (fun i => if (i =? a)%nat then (v - total l p)%nat else p i). split.
  - rewrite Nat.eqb_refl, (total_ext l (fun i => if (i =? a)%nat then _ else _) p). lia.
    intros i I. destruct (Nat.eqb_spec i a); subst; easy.
  - intros i. destruct (Nat.eqb_spec i a); subst; auto. lia.
Qed.

Lemma total_one (l : list nat) c u : NoDup l -> (total l (fun i => if i =? c then u else 0) <= u)%nat.
Proof.
  induction 1 as [| a l A N IH]; simpl. lia. destruct (Nat.eqb_spec a c); [subst | lia].
  rewrite (total_ext _ _ (fun _ => O)). { clear. induction l; simpl; lia. }
  intros i I. destruct (Nat.eqb_spec i c); subst; easy.
Qed.

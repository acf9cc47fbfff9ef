(* List all that the claims about the rules, and the lemmas of the error bounds, rest on. *)
Require Rules RuleProofs.
Require Import Rounding Norms Series.

Definition all_theorems :=
  (RuleProofs.highest_score : Rules.highest_score,
   RuleProofs.least_cost : Rules.least_cost,
   RuleProofs.narrowing : Rules.narrowing,
   RuleProofs.k_nearest : Rules.k_nearest,
   RuleProofs.votes : Rules.votes,
   (@rounding_error, @normal_error, @sum_error, @subnormal_sum, @scaling_error, @any_order),
   (@two_sum_is_exact, @two_product_is_close),
   (@cauchy_schwarz, @triangle, @matrix_times_vector, @norms_in_order),
   (@solve_near_identity, @form_near_identity, @determinant_near_identity),
   (@exp_remainder, @log_remainder)).

Print Assumptions all_theorems.

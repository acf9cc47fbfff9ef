# `make` checks everything in Coq. It needs Debian's coq, libcoq-mathcomp-algebra, libcoq-mathcomp-analysis and
# libcoq-flocq. `make theorems` checks only the theorems about the formulas, and `make engine` only the rest.
COQC := coqc -q -w -notation-overridden,-ambiguous-paths

# The axioms of classical logic, on which MathComp-Analysis builds its real numbers, and Coq's own library does.
theorems: EXPECTED := boolp.constructive_indefinite_description boolp.functional_extensionality_dep \
	boolp.propositional_extensionality
engine: EXPECTED := ClassicalDedekindReals.sig_forall_dec ClassicalDedekindReals.sig_not_dec Classical_Prop.classic \
	FunctionalExtensionality.functional_extensionality_dep

.PHONY: check theorems engine
.DELETE_ON_ERROR:

check: theorems engine
	@echo "Coq proves every statement, from the axioms of classical logic alone."

theorems: Audit.txt
engine: EngineAudit.txt

# Each assumption starts a line with its name, and its type is indented if it runs on.
theorems engine:
	test "$$(grep -o '^[^ ]*' $^ | LC_ALL=C sort | xargs)" = "Axioms: $(EXPECTED)" || { cat $^; false; }

%.txt: %.v
	$(COQC) $< > $@

%.vo: %.v
	$(COQC) $<

Terms.vo Axioms.vo Definite.vo Statements.vo: Meaning.vo
NormalForm.vo: Terms.vo
Soundness.vo: NormalForm.vo
Certificates.vo: Soundness.vo
Replay.vo: Certificates.vo Axioms.vo Statements.vo
Audit.txt: Replay.vo Definite.vo

Code.vo Counting.vo: Arrays.vo
Rules.vo Rounding.vo: Code.vo
RuleProofs.vo: Rules.vo Counting.vo
Norms.vo: Counting.vo
Series.vo: Norms.vo
EngineAudit.txt: RuleProofs.vo Rounding.vo Series.vo

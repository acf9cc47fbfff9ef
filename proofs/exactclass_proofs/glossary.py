"""The one meaning that each name has, in every theorem, proposition and example."""

import re

from .kernel.terms import ProofError

# "#" stands for a subscript j, k or digit, and "()" for any arguments.
MEANINGS = {
    # Sizes
    "p": "the number of features",
    "N": "the number of samples",
    "N_#": "the number of samples in class #",
    "q": "the number of distinct samples",
    "K": "the number of classes",
    "J": "the number of classes but one",
    "n": "the number of neighbours that vote",
    "r": "the number of directions that are kept",
    # Points and vectors
    "x": "a point, as a column of its features",
    "y": "another point",
    "y_rival": "a third point",
    "x_any": "any point",
    "x_via": "a point on a detour",
    "z": "a point in whitened coordinates",
    "v": "a vector, such as the step from one point to another",
    "v_#": "vector number #",
    "z_#": "vector number #, whitened",
    "u_#": "the direction of vector number #",
    "h_#": "the length of vector number #",
    "h_root": "the root of the square of the product of the lengths",
    "e_i": "the coordinate vector that picks out entry i",
    "t": "a point, where there is one feature",
    # Samples and their estimates
    "X": "the samples, one in each column",
    "X_#": "the samples of class #, one in each column",
    "Z": "the classes of the samples: a row for each, with 1 under its class and 0 elsewhere",
    "μ": "a mean",
    "μ_#": "the mean of class #",
    "m": "a mean, where there is one feature",
    "M": "the means of the classes, one in each column",
    "D": "the deviations of the samples from a centre, one in each column",
    "D_w": "the deviations of the samples from their own classes' means",
    "D_b": "the deviations of the classes' means from the overall mean",
    "S": "a scatter: the sum of each deviation from a mean times its own transpose",
    "S_#": "the scatter of class #",
    "S_y": "the scatter about y",
    "S_w": "the scatter within the classes",
    "H": "the matrix that takes each class's estimated mean off its samples",
    "Σ": "a covariance matrix",
    "Σ_#": "the covariance matrix of class #",
    "Σ_b": "the covariance of the classes' means",
    "σ²": "a variance, where there is one feature",
    "σ_#²": "the variance of class #, where there is one feature",
    "V": "the variances of the features, on a diagonal",
    "R": "the correlation matrix",
    # Weighted samples
    "X_distinct": "the distinct samples, one in each column",
    "Z_copies": "a row for each sample, with 1 under the distinct one that it copies and 0 elsewhere",
    "w_counts": "how often each distinct sample occurs",
    "Ω_counts": "those counts, on a diagonal",
    "w_reliable": "the reliabilities of the samples",
    "w_total": "the sum of the reliabilities",
    "w_squares": "the sum of their squares",
    "w_counted": "the reliabilities, as counts",
    "N_effective": "the effective sample size",
    "t_values": "one value for each sample",
    # Distances and votes
    "d²()": "the squared Mahalanobis distance",
    "d()": "the Mahalanobis distance",
    "d_cos()": "the cosine distance",
    "d_#": "the distance to neighbour #",
    "Ω": "a matrix that is 0 when the two whitened vectors are parallel",
    "c": "the value of d² on a contour",
    # Probabilities and scores
    "π_#": "the prior probability of class #",
    "Π": "the priors of the classes, on a diagonal",
    "f()": "a Gaussian density",
    "f_#()": "the Gaussian density of class #",
    "f": "the densities of the classes at one point",
    "ℓ_#()": "the log of the density of class #",
    "δ_#()": "the LDA score of class #",
    "q_#()": "the QDA score of class #",
    "g_#()": "the penalised distance to class #",
    "κ": "a term that all classes share",
    "κ()": "a term that all classes share",
    "s": "the scores of the classes",
    "s_rivals": "the scores of all classes but the one that scores 0",
    "e_#": "the coordinate vector that picks out class #",
    "P": "the posterior probabilities of the classes",
    "C": "the costs: a row for each true class, and a column for each answer",
    "w": "the normal of the boundary between two classes",
    "b": "the offset of the boundary between two classes",
    # Rules
    "s_lower": "lower bounds on the scores",
    "s_upper": "upper bounds on the scores",
    "π_given": "the priors as they are given, in any proportion",
    "d": "the distances from a query to the rows",
    "d_lower": "lower bounds on those distances",
    "d_upper": "upper bounds on those distances",
    "N_tied": "how many rows are as far as the last neighbour",
    "n_vacant": "the number of places that are left for tied rows",
    "n_inside": "how many answered rows are nearer than the last neighbour",
    "n_tied": "how many answered rows are as far as the last neighbour",
    "n_shared": "how many of those a right list holds",
    "ω_inside": "each class's vote from the rows that are nearer than the last neighbour",
    "ω_lower": "lower bounds on those votes",
    "ω_upper": "upper bounds on those votes",
    "ω_tied": "the weight of a tied row",
    # Maps and decompositions
    "A": "a square matrix, such as one that mixes the features",
    "τ": "the shift of an affine map",
    "Q": "a square matrix that is meant to be orthogonal",
    "u": "an eigenvector of Σ",
    "λ": "the eigenvalue of u: the variance along it",
    "h": "a length along u",
    "U": "eigenvectors, one in each column",
    "Λ": "eigenvalues, on a diagonal",
    "β": "entry i on the diagonal of an inverse root",
    "L": "a square factor of a covariance or of its inverse",
    "T": "the row operations of Gaussian elimination",
    "Δ": "the pivots of Gaussian elimination, on a diagonal",
    "Φ": "Fisher's directions, one in each column",
    "Φ_r": "r of Fisher's directions, one in each column",
    "φ()": "Fisher's coordinates",
    "η": "the gap between two means, in Fisher's coordinates",
    "λ_b": "the spread of the classes' means along each direction",
    "λ_i": "that spread along direction i",
    # Whitenings
    "W": "a square matrix that is meant to whiten",
    "W_#": "whitening number #",
    "W_pca": "the PCA whitening",
    "W_zca": "the ZCA whitening",
    "W_chol": "the whitening by elimination",
    "W_pcacor": "the PCA-cor whitening",
    "W_zcacor": "the ZCA-cor whitening",
    "ν": "a mean, whitened",
    "ν_#": "the mean of class #, whitened",
    "γ_#": "how much nearer x is to class j than to class k, in squared distance after whitening number #",
    # Singular covariances
    "a": "the amount of shrinkage or ridge",
    "a_ridge": "the amount of ridge, where there is shrinkage too",
    "h_scales": "the roots of the scales of the features",
    "Σ_a": "the covariance after shrinkage or ridge",
    "Σ_target": "the matrix that a covariance is shrunk towards",
    "ε": "the amount that is added to the diagonal",
    "Σ_ε": "the covariance with that added",
    "D_lengths": "the squared length of each deviation",
    "b_noise": "Ledoit and Wolf's estimate of the squared error of Σ",
    "d_dispersion": "their squared distance from Σ to its target",
    "U_r": "the eigenvectors whose eigenvalues are not 0, one in each column",
    "Λ_r": "the eigenvalues that are not 0, on a diagonal",
    "B": "a basis of the range of Σ, one vector in each column",
    "Y": "the coordinates of that basis along the eigenvectors",
    "G": "the inner products of the vectors of that basis",
    "Γ": "the covariance within that basis",
    "Σ⁺": "the pseudo-inverse of Σ",
    "L_r": "a factor of a singular covariance, with r columns",
    "Σ_r": "the identity plus that covariance",
    "C_r": "the capacitance of that factor",
    "W_r": "a square matrix that is meant to whiten the capacitance",
    "C_whitened": "the capacitance after that",
    # Refinement
    "E": "the excess of a roughly whitened covariance over I",
    "Θ": "a step towards a whitening, such as the lower triangle of the excess",
    "F": "how far A is from being orthogonal",
    "A_new": "A after one step towards being orthogonal",
}

# Names that are no terms of the kernel: indices, constants, and the coordinates in which an example gives a boundary.
NOTATION = {
    "k": "a class",
    "j": "a class to compare with it",
    "i": "a feature",
    "x_#": "feature # of the point x",
    "π": "the number 3.14159…, where it has no subscript",
    "𝟏": "a column of ones: as many as its subscript says, or else as fit",
}

# The operations whose signs a first course in linear algebra may not have.
SIGNS = {
    "pi": NOTATION["π"],
    "ones": NOTATION["𝟏"],
    "entrywise": "the product entry by entry",
    "trace": "the trace: the sum of the diagonal",
    "inverse_root": "the inverse root of a diagonal matrix: one over the root of each entry on its diagonal",
}


def headword(name: str) -> str:
    """Give the key under which a name is listed: δ_j'(x') is under δ_#()."""
    return re.sub(r"_[jk\d]", "_#", re.sub(r"\(.*\)", "()", name)).replace("'", "")


def meaning(name: str) -> str:
    """Say in words what a size, a symbol or an abbreviation stands for."""
    listed = MEANINGS | NOTATION
    if headword(name) not in listed:
        raise ProofError(f"{name} is not in the glossary")
    subscript = re.search(r"_(.)", name)
    words = listed[headword(name)].replace("#", subscript[1] if subscript else "")
    return f"{words}, after the affine map" if "'" in name else words

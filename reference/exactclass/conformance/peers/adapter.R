# R's MASS, class and stats behind exactclass's protocol.
library(jsonlite)
library(MASS)
library(class)

if ("--versions" %in% commandArgs(TRUE)) {
  cat(sprintf("R %s, MASS %s, class %s\n", getRversion(), packageVersion("MASS"), packageVersion("class")))
  quit()
}

supported <- list(lda = c("priors", "unbiased"), qda = c("priors", "unbiased"), knn = "k")

answer <- function(request) {
  options <- request$options
  unknown <- setdiff(names(options), supported[[request$method]])
  if (length(unknown) > 0) return(list(skip = unbox(paste("there is no option", unknown[1]))))
  X <- request$X + 0
  if (request$method == "covariance") return(list(values = cov(X)))
  queries <- request$queries + 0
  if (request$method == "mahalanobis") return(list(values = mahalanobis(queries, request$mean, request$covariance)))

  classes <- sort(unique(request$y))
  y <- factor(request$y, classes)
  if (request$method == "knn") return(list(labels = classes[knn(X, queries, y, options$k)]))
  arguments <- list(X, y, method = if (identical(options$unbiased, FALSE)) "mle" else "moment")
  arguments$prior <- options$priors
  result <- predict(do.call(request$method, arguments), queries)
  list(labels = classes[result$class], probabilities = unname(result$posterior))
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1)) > 0) {
  request <- fromJSON(line)
  set.seed(1)  # MASS and class break near ties at random
  reply <- tryCatch(suppressWarnings(answer(request)), error = function(e) list(refuse = unbox(conditionMessage(e))))
  cat(toJSON(c(list(id = unbox(request$id)), reply), digits = I(17), na = "string"), "\n", sep = "")
  flush(stdout())
}

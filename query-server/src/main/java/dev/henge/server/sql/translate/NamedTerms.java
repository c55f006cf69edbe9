package dev.henge.server.sql.translate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Column;
import dev.henge.server.sql.plan.Term.Constant;

/** Gives terms the names by which the parts of a native query refer to them. */
interface NamedTerms {
  /** Adds a column for the term to the query, unless it has one. */
  String name(Term term);

  /** A filter for a condition that no other native filter expresses. */
  ObjectNode expressionFilter(Term condition);

  /** Where the term's value is found once the query has run. */
  default Term output(Term term) {
    return term instanceof Constant ? term : new Column(name(term), term.type());
  }
}

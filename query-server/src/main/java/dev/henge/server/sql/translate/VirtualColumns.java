package dev.henge.server.sql.translate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.henge.server.sql.function.ExpressionText;
import dev.henge.server.sql.function.SketchFunctions;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Column;
import java.util.HashMap;
import java.util.Map;

/** Names terms over a query's rows. */
final class VirtualColumns implements NamedTerms {
  private final ObjectNode query;
  private final Names names;
  private final Map<Term, String> known = new HashMap<>();

  VirtualColumns(ObjectNode query, Names names) {
    this.query = query;
    this.names = names;
  }

  @Override
  public String name(Term term) {
    return term instanceof Column column
        ? column.name()
        : known.computeIfAbsent(term, this::define);
  }

  @Override
  public ObjectNode expressionFilter(Term condition) {
    return query.objectNode().put("type", "expression").put("expression", text(condition));
  }

  private String define(Term term) {
    String name = names.next("v");
    query
        .withArrayProperty("virtualColumns")
        .addObject()
        .put("type", "expression")
        .put("name", name)
        .put("expression", text(term))
        .put("outputType", term.type().nativeName());
    return name;
  }

  private static String text(Term term) {
    return ExpressionText.of(SketchFunctions.overRows(term));
  }
}

package dev.henge.server.sql.calcite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.henge.server.sql.plan.Refusals;
import dev.henge.server.sql.plan.SqlType;
import java.nio.charset.Charset;
import java.util.List;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeName;

/** Druid's type system, and the mapping between Calcite's types and {@link SqlType}. */
final class DruidTypes {
  /** Calcite sees a sketch as bytes, whose declared length tells the family. */
  private static final List<SqlType> SKETCHES =
      List.of(SqlType.THETA, SqlType.HLL, SqlType.QUANTILES);

  private static final RelDataTypeSystem SYSTEM =
      new RelDataTypeSystemImpl() {
        @Override
        public int getDefaultPrecision(SqlTypeName name) {
          return name == SqlTypeName.TIMESTAMP ? 3 : super.getDefaultPrecision(name);
        }

        @Override
        public int getMaxPrecision(SqlTypeName name) {
          return name == SqlTypeName.DECIMAL ? 100 : super.getMaxPrecision(name);
        }

        @Override
        public int getMaxScale(SqlTypeName name) {
          return name == SqlTypeName.DECIMAL ? 50 : super.getMaxScale(name);
        }

        @Override
        public RelDataType deriveSumType(RelDataTypeFactory factory, RelDataType operand) {
          return toCalcite(
              factory, fromCalcite(operand).isLong() ? SqlType.BIGINT : SqlType.DOUBLE);
        }

        @Override
        public RelDataType deriveAvgAggType(RelDataTypeFactory factory, RelDataType operand) {
          return toCalcite(factory, SqlType.DOUBLE);
        }

        @Override
        public boolean shouldConvertRaggedUnionTypesToVarying() {
          return true;
        }
      };

  private DruidTypes() {}

  static RelDataTypeFactory newFactory() {
    return new SqlTypeFactoryImpl(SYSTEM) {
      @Override
      public Charset getDefaultCharset() {
        return UTF_8;
      }
    };
  }

  /** Always nullable, so that Calcite never reasons a null check away. */
  static RelDataType toCalcite(RelDataTypeFactory factory, SqlType type) {
    RelDataType plain =
        switch (type) {
          case THETA, HLL, QUANTILES ->
              factory.createSqlType(SqlTypeName.VARBINARY, SKETCHES.indexOf(type) + 1);
          case STRING_ARRAY, LONG_ARRAY, DOUBLE_ARRAY ->
              factory.createArrayType(toCalcite(factory, type.element()), -1);
          case INTERVAL_MILLIS ->
              factory.createSqlIntervalType(
                  new SqlIntervalQualifier(TimeUnit.DAY, TimeUnit.SECOND, SqlParserPos.ZERO));
          case INTERVAL_MONTHS ->
              factory.createSqlIntervalType(
                  new SqlIntervalQualifier(TimeUnit.YEAR, TimeUnit.MONTH, SqlParserPos.ZERO));
          case CHAR -> factory.createSqlType(SqlTypeName.VARCHAR);
          case DECIMAL -> factory.createSqlType(SqlTypeName.DECIMAL, 40, 20);
          default -> factory.createSqlType(SqlTypeName.valueOf(type.name()));
        };
    return factory.createTypeWithNullability(plain, true);
  }

  static SqlType fromCalcite(RelDataType type) {
    SqlTypeName name = type.getSqlTypeName();
    if (SqlTypeName.INTERVAL_TYPES.contains(name)) {
      return SqlTypeName.YEAR_INTERVAL_TYPES.contains(name)
          ? SqlType.INTERVAL_MONTHS
          : SqlType.INTERVAL_MILLIS;
    }
    if (name == SqlTypeName.VARBINARY
        && type.getPrecision() > 0
        && type.getPrecision() <= SKETCHES.size()) {
      return SKETCHES.get(type.getPrecision() - 1);
    }
    return switch (name) {
      case TINYINT, SMALLINT, INTEGER -> SqlType.INTEGER;
      case REAL -> SqlType.FLOAT;
      case SYMBOL -> SqlType.VARCHAR;
      case UNKNOWN -> SqlType.NULL;
      case ARRAY -> array(fromCalcite(requireNonNull(type.getComponentType())));
      case BOOLEAN, BIGINT, FLOAT, DOUBLE, DECIMAL, CHAR, VARCHAR, DATE, TIMESTAMP, NULL ->
          SqlType.valueOf(name.name());
      default -> throw Refusals.unsupported("the type " + name);
    };
  }

  private static SqlType array(SqlType element) {
    if (element.isArray() || element.isSketch()) {
      throw Refusals.unsupported("arrays of arrays or of sketches");
    }
    return element.array();
  }
}

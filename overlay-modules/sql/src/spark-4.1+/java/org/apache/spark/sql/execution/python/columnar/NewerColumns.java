package org.apache.spark.sql.execution.python.columnar;

import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.Geography;
import org.apache.spark.sql.catalyst.util.Geometry;
import org.apache.spark.sql.catalyst.util.STUtils;
import org.apache.spark.sql.execution.python.columnar.FixedWidthColumn.Kind;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.GeographyType;
import org.apache.spark.sql.types.GeometryType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimeType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.types.GeographyVal;
import org.apache.spark.unsafe.types.GeometryVal;
import org.apache.spark.unsafe.types.VariantVal;

/** Columns for the types that older versions of Spark lack, with the children Arrow gives them. */
final class NewerColumns {
  private static final StructType VARIANT_FIELDS =
      new StructType().add("value", DataTypes.BinaryType).add("metadata", DataTypes.BinaryType);
  private static final StructType SPATIAL_FIELDS =
      new StructType().add("srid", DataTypes.IntegerType).add("wkb", DataTypes.BinaryType);

  private NewerColumns() {}

  static Optional<BufferedColumn> create(DataType type, boolean nullable, ByteBudget budget) {
    if (type instanceof TimeType) {
      return Optional.of(new FixedWidthColumn(type, Kind.LONG, nullable, budget));
    }
    if (type instanceof VariantType) {
      return Optional.of(new VariantColumn(type, nullable, budget));
    }
    if (type instanceof GeometryType || type instanceof GeographyType) {
      return Optional.of(new SpatialColumn(type, nullable, budget));
    }
    return Optional.empty();
  }

  private static InternalRow pair(Object first, Object second) {
    return new GenericInternalRow(new Object[] {first, second});
  }

  private static final class VariantColumn extends StructColumn {
    VariantColumn(DataType type, boolean nullable, ByteBudget budget) {
      super(type, VARIANT_FIELDS, nullable, budget);
    }

    @Override
    InternalRow fieldsOf(SpecializedGetters source, int ordinal) {
      VariantVal variant = source.getVariant(ordinal);
      return pair(variant.getValue(), variant.getMetadata());
    }
  }

  private static final class SpatialColumn extends StructColumn {
    SpatialColumn(DataType type, boolean nullable, ByteBudget budget) {
      super(type, SPATIAL_FIELDS, nullable, budget);
    }

    @Override
    InternalRow fieldsOf(SpecializedGetters source, int ordinal) {
      if (type instanceof GeometryType) {
        GeometryVal geometry = source.getGeometry(ordinal);
        return pair(STUtils.stSrid(geometry), STUtils.stAsBinary(geometry));
      }
      GeographyVal geography = source.getGeography(ordinal);
      return pair(STUtils.stSrid(geography), STUtils.stAsBinary(geography));
    }

    @Override
    boolean readsChildren() {
      return false;
    }

    @Override
    public GeometryVal getGeometry(int row) {
      return isNullAt(row)
          ? null
          : Geometry.fromWkb(getChild(1).getBinary(row), getChild(0).getInt(row)).getValue();
    }

    @Override
    public GeographyVal getGeography(int row) {
      return isNullAt(row)
          ? null
          : Geography.fromWkb(getChild(1).getBinary(row), getChild(0).getInt(row)).getValue();
    }
  }
}

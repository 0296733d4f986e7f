package org.apache.spark.sql.execution.python.columnar;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.unsafe.bitset.BitSetMethods;

/**
 * Lays out an array of numbers as an {@code UnsafeRow} holds it: the count, a bit for each null,
 * and the values, in whole words. A projection copies that at once, and other arrays by element.
 */
final class ArrayPacker {
  private final ByteStore store = new ByteStore(new ByteBudget());
  private final UnsafeArrayData array = new UnsafeArrayData();

  static boolean canPack(DataType type) {
    return type instanceof ArrayType list
        && list.elementType() instanceof NumericType
        && !(list.elementType() instanceof DecimalType);
  }

  /** The row's array, valid until the next call, or null. */
  UnsafeArrayData pack(ListColumn column, int row) {
    if (column.isNullAt(row)) {
      return null;
    }
    FixedWidthColumn numbers = (FixedWidthColumn) column.elements();
    int first = column.start(row);
    int count = column.length(row);
    long length = (long) count * numbers.width();
    store.clear();
    store.appendZeros(UnsafeArrayData.calculateHeaderPortionInBytes(count));
    store.putLong(0, count);
    store.append(numbers.bytes(), BYTE_ARRAY_OFFSET + (long) first * numbers.width(), length);
    store.appendZeros(Math.floorMod(-length, Long.BYTES));
    if (numbers.hasNull()) {
      for (int i = 0; i < count; i++) {
        if (numbers.isNullAt(first + i)) {
          BitSetMethods.set(store.bytes(), BYTE_ARRAY_OFFSET + (long) Long.BYTES, i);
        }
      }
    }
    array.pointTo(store.bytes(), BYTE_ARRAY_OFFSET, store.size());
    return array;
  }
}

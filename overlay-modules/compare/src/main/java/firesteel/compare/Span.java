package firesteel.compare;

import java.util.Comparator;
import java.util.List;

/** A stretch of the driver's clock, in milliseconds. */
record Span(long start, long end) {
  long millis() {
    return end - start;
  }

  /** The time in which any of them ran. What overlaps counts once. */
  static long covered(List<Span> spans) {
    long total = 0;
    long reached = Long.MIN_VALUE;
    for (Span span : spans.stream().sorted(Comparator.comparingLong(Span::start)).toList()) {
      total += Math.max(0, span.end - Math.max(span.start, reached));
      reached = Math.max(reached, span.end);
    }
    return total;
  }
}

package firesteel.build.verify;

import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line of the listing.
 *
 * @param place a file's name, or {@code archive!/entry}
 * @param owners the features that account for it; none if it is unaccounted for
 * @param note empty if the kind says it all
 */
public record Difference(Kind kind, String place, Set<String> owners, String note) {
  /** Characters with which a name could forge lines of the listing, or hide them. */
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

  enum Kind {
    ADDED,
    CHANGED,
    REMOVED;

    /** Null stands for a file or an entry that is absent. */
    static Kind between(Object before, Object after) {
      if (before == null) {
        return ADDED;
      }
      return after == null ? REMOVED : CHANGED;
    }
  }

  static Difference unaccounted(Kind kind, String place, String note) {
    return new Difference(kind, place, Set.of(), note);
  }

  String group() {
    return owners.isEmpty() ? "UNACCOUNTED" : String.join(",", new TreeSet<>(owners));
  }

  String line() {
    String line =
        "%s  %-7s  %s%s"
            .formatted(
                group(),
                kind.name().toLowerCase(Locale.ROOT),
                place,
                note.isEmpty() ? "" : "  (" + note + ")");
    return UNPRINTABLE
        .matcher(line)
        .replaceAll(c -> Matcher.quoteReplacement("\\u%04x".formatted(c.group().codePointAt(0))));
  }
}

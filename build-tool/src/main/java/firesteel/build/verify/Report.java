package firesteel.build.verify;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** All that differs between a tarball and the official release. */
public record Report(List<Difference> differences) {
  private static final Comparator<Difference> ORDER =
      Comparator.comparing((Difference difference) -> difference.owners().isEmpty())
          .thenComparing(Difference::group)
          .thenComparing(Difference::place);

  public List<Difference> unaccounted() {
    return differences.stream().filter(difference -> difference.owners().isEmpty()).toList();
  }

  /** A paragraph for each set of features, then what is unaccounted for, then a summary. */
  public String listing(String sparkVersion) {
    StringBuilder text = new StringBuilder();
    differences.stream()
        .sorted(ORDER)
        .collect(Collectors.groupingBy(Difference::group, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(
            group -> {
              group.forEach(difference -> text.append(difference.line()).append('\n'));
              text.append('\n');
            });
    int unaccounted = unaccounted().size();
    return text
        + "%s differences from Spark %s, %s accounted for.\n"
            .formatted(
                differences.size(), sparkVersion, unaccounted == 0 ? "all" : unaccounted + " not");
  }
}

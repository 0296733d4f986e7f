package firesteel.build.upstream;

import firesteel.build.system.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** How each test of a run ended, by its class's simple name and its own: {@code Suite: test}. */
record Results(SortedMap<String, Outcome> tests) {
  /** Some of Spark's tests quote a temporary folder in their names, which no two runs share. */
  private static final Pattern TEMPORARY_FOLDER = Pattern.compile("\"[^\"]*/spark-[-0-9a-f]{36}\"");

  /** In rising order of weight: a test that is reported twice has the heavier outcome. */
  enum Outcome {
    PASSED,
    SKIPPED,
    FAILED
  }

  /** Reads the JUnit reports that ScalaTest or pytest wrote into a folder. */
  static Results read(Path folder) throws IOException {
    SortedMap<String, Outcome> tests = new TreeMap<>();
    for (Path report : Folders.files(folder).values()) {
      NodeList cases = testCases(report);
      for (int i = 0; i < cases.getLength(); i++) {
        Element test = (Element) cases.item(i);
        String suite = test.getAttribute("classname").replaceFirst(".*\\.", "");
        String name = TEMPORARY_FOLDER.matcher(test.getAttribute("name")).replaceAll("<folder>");
        tests.merge(
            suite + ": " + name,
            outcome(test),
            (one, other) -> one.compareTo(other) > 0 ? one : other);
      }
    }
    return new Results(tests);
  }

  boolean passed(String test) {
    return tests.get(test) == Outcome.PASSED;
  }

  boolean anyPassedIn(String suite) {
    return tests.keySet().stream().anyMatch(test -> test.startsWith(suite + ": ") && passed(test));
  }

  long count(Outcome outcome) {
    return tests.values().stream().filter(outcome::equals).count();
  }

  private static Outcome outcome(Element test) {
    if (has(test, "failure") || has(test, "error")) {
      return Outcome.FAILED;
    }
    return has(test, "skipped") ? Outcome.SKIPPED : Outcome.PASSED;
  }

  private static boolean has(Element test, String child) {
    return test.getElementsByTagName(child).getLength() > 0;
  }

  private static NodeList testCases(Path report) throws IOException {
    try {
      return DocumentBuilderFactory.newInstance()
          .newDocumentBuilder()
          .parse(report.toFile())
          .getElementsByTagName("testcase");
    } catch (ParserConfigurationException | SAXException e) {
      throw new IOException(report + " is no JUnit report: " + e.getMessage(), e);
    }
  }
}

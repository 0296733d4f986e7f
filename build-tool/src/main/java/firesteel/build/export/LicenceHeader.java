package firesteel.build.export;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;

/** The Apache Software Foundation's header, in the comment syntax of a kind of file. */
enum LicenceHeader {
  BLOCK("/*", " *", " */"),
  HASH("#", "#", "#"),
  SQL("--", "--", "--"),
  MARKUP("<!--", "  ~", "  -->");

  private static final String TEXT =
      """
      Licensed to the Apache Software Foundation (ASF) under one or more
      contributor license agreements.  See the NOTICE file distributed with
      this work for additional information regarding copyright ownership.
      The ASF licenses this file to You under the Apache License, Version 2.0
      (the "License"); you may not use this file except in compliance with
      the License.  You may obtain a copy of the License at

         http://www.apache.org/licenses/LICENSE-2.0

      Unless required by applicable law or agreed to in writing, software
      distributed under the License is distributed on an "AS IS" BASIS,
      WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
      See the License for the specific language governing permissions and
      limitations under the License.
      """;

  /** A line that works only as the first of its file. */
  private static final Pattern FIRST_LINE = Pattern.compile("(#!|<\\?xml).*\n");

  private final String opening;
  private final String margin;
  private final String closing;

  LicenceHeader(String opening, String margin, String closing) {
    this.opening = opening;
    this.margin = margin;
    this.closing = closing;
  }

  /** Empty for data, such as JSON, that has no comments. */
  static Optional<LicenceHeader> of(String path) {
    if (Addition.isServiceList(path)) {
      return Optional.of(HASH);
    }
    return switch (FilenameUtils.getExtension(path)) {
      case "java", "scala", "proto", "g4", "js", "css" -> Optional.of(BLOCK);
      case "py", "pyi", "sh", "properties", "yaml", "yml", "toml" -> Optional.of(HASH);
      case "sql" -> Optional.of(SQL);
      case "xml", "html", "md" -> Optional.of(MARKUP);
      default -> Optional.empty();
    };
  }

  String comment() {
    return TEXT.lines()
        .map(line -> (margin + " " + line).stripTrailing())
        .collect(joining("\n", opening + "\n", "\n" + closing + "\n"));
  }

  String addTo(String source) {
    if (source.contains(TEXT.lines().findFirst().orElseThrow())) {
      return source;
    }
    Matcher first = FIRST_LINE.matcher(source);
    int start = first.lookingAt() ? first.end() : 0;
    String rest = source.substring(start).replaceFirst("^\n+", "");
    return source.substring(0, start) + comment() + (rest.isEmpty() ? "" : "\n" + rest);
  }
}

package firesteel.compare;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What one event log says.
 *
 * @param finished false if the log ends before the application does
 * @param otherJobs the jobs that belong to no query, as those of RDDs
 * @param switches each value that a switch had in some query
 */
record Application(
    String name,
    Span span,
    boolean finished,
    List<Query> queries,
    List<Query> otherJobs,
    Map<String, Set<String>> switches) {}

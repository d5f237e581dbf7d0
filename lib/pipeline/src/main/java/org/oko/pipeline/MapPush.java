package org.oko.pipeline;

import java.util.List;

/** Entries of one map that a SEND_MAPS action or a poll brought. A large map comes as several of these. */
public record MapPush(String instance, String map, List<MapEntry> entries) { }

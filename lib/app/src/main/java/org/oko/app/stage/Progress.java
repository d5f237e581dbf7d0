package org.oko.app.stage;

/** How far a switch is with the latest change, from best to worst. */
public enum Progress { ACTIVE, PENDING, FAILED }

/**
 * {@code oko export}, {@code diff}, {@code apply}, {@code confirm} and {@code check}: config as a folder of files. This
 * side knows files and lines, and the controller knows the models, so it imports nothing of OpenDaylight or the apps.
 */
package org.oko.tools.config;

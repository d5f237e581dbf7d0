/**
 * The config of all apps as a whole: export, apply with its trial, backup and restore. It knows the apps only by their
 * YANG models and the marks in them.
 */
package org.oko.plugin.admin.config;

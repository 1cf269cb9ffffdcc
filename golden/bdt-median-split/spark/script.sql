-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id_c`,
  `Donor__c` as `Donor_c`,
  `Amount__c` as `Amount_c`,
  `Status__c` as `Status_c`,
  `Day__c` as `Day_c`,
  `Tags__c` as `Tags_c`
from `Gift__dll`;

create or replace temporary view `Middle` as
select
  `Donor_c`,
  median(`Amount_c`) as `Median`
from `Gifts`
group by `Donor_c`;

create or replace temporary view `Parts` as
select
  *,
  try_element_at(split(`Tags_c`, concat('\\Q', '\u003b', '\\E')), 1) as `First`
from `Gifts`;

create or replace temporary view `Parts_2` as
select
  *,
  try_element_at(split(`Tags_c`, concat('\\Q', '\u003b', '\\E')), 2) as `Second`
from `Parts`;

create or replace temporary view `Result__dll` as
select
  `Donor_c` as `Donor__c`,
  `Median` as `Median__c`
from `Middle`;

create or replace temporary view `Parts__dll` as
select
  `Id_c` as `Id__c`,
  `First` as `First__c`,
  `Second` as `Second__c`
from `Parts_2`;
